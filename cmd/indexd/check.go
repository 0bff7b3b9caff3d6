package main

import (
	"fmt"

	"indexd/internal/contract"
)

type checkCommand struct {
	jsonFlag
}

func (c *checkCommand) Run(s *session) error {
	defer s.showProgress()()
	var report contract.CheckReport
	if err := s.post("/check", nil, &report); err != nil {
		return err
	}
	err := s.show(c.jsonFlag, report, func() {
		for _, repair := range report.Repaired {
			s.say("Repaired: %s", repair)
		}
		for _, problem := range report.Problems {
			s.say("Problem: %s", problem)
		}
		if len(report.Repaired)+len(report.Problems) == 0 {
			s.say("No damage found.")
		}
	})
	if len(report.Problems) > 0 {
		return fmt.Errorf("%s could not be repaired", count(len(report.Problems), "problem"))
	}
	return err
}
