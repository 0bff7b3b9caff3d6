package api

var archiveRoutes = []route{
	{"GET /archive", handle(inQuery, identify), "Tell this archive from others", nil},
}

// Identity stays the same for an archive, also after a restore.
type Identity struct {
	Created int64 `json:"created" help:"When the archive was made, in Unix milliseconds, or 0 if that is not known."`
}

func identify(c *call, _ none) (Identity, error) {
	created, err := c.archive.Created(c.ctx)
	return Identity{created}, err
}
