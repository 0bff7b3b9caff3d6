package main

import (
	"indexd/internal/contract"
)

type backupCommand struct {
	File string `arg:"" type:"path" help:"The zip file to write, or - for standard output."`
}

func (c *backupCommand) Run(s *session) error {
	defer s.showProgress()()
	return s.downloadBinary(c.File, contract.BackupMember, "/backup", nil)
}
