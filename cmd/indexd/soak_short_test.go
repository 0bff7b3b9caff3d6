//go:build !long

package main

// The sizes of the soak tests.
const (
	soakKills = 6
	soakFiles = 300
)
