package main

import "indexd/internal/contract"

type libraryCommand struct {
	Export libraryExport `cmd:"" help:"Write the speakers and their samples as one zip file."`
	Import libraryImport `cmd:"" help:"Add the speakers from an exported library file."`
}

type libraryExport struct {
	File string `arg:"" type:"path" help:"The zip file to write, or - for standard output."`
}

func (c *libraryExport) Run(s *session) error {
	return s.downloadBinary(c.File, contract.LibraryMember, "/library", nil)
}

type libraryImport struct {
	File string `arg:"" type:"path" help:"A file that \"indexd library export\" wrote."`
}

func (c *libraryImport) Run(s *session) error {
	var imported contract.Imported
	stop := s.showProgress()
	err := s.Upload(s.ctx, "/library", nil, []string{c.File}, &imported)
	stop()
	if err != nil {
		return err
	}
	s.say("Added %s and %s.", count(imported.Speakers, "speaker"), count(imported.Samples, "sample"))
	s.noteEach("warning", imported.Warnings)
	return s.waitForLabels()
}
