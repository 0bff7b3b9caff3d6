package main

import (
	"fmt"
	"os"

	"indexd/internal/config"
	"indexd/internal/contract"
)

type backupCommand struct {
	File string `arg:"" type:"path" help:"The zip file to write, or - for standard output."`
}

func (c *backupCommand) Run(s *session, settings *config.Config) error {
	if err := requireData(settings); err != nil {
		return err
	}
	defer s.showProgress()()
	return s.downloadBinary(c.File, contract.BackupMember, "/backup", nil)
}

// requireData refuses an empty data folder, so that a mistyped or unmounted one does not look like a healthy archive.
func requireData(settings *config.Config) error {
	if entries, _ := os.ReadDir(settings.Data); len(entries) == 0 {
		return fmt.Errorf("%s holds no archive that can be read; name the data folder with --data", settings.Data)
	}
	return nil
}
