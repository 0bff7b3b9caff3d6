//go:build long

package main

const (
	soakKills = 50
	soakFiles = 20_000
)
