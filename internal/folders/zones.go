package folders

import (
	"sync"
	"time"
)

// zones is a cache, because time.LoadLocation reads a file each time.
var zones sync.Map

// Zone finds a time zone by its name. An empty or unknown name gives the machine's zone.
func Zone(name string) *time.Location {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" {
		zone = time.Local
	}
	zones.Store(name, zone)
	return zone
}
