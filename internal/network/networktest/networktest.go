// Package networktest finds the real networks for tests.
package networktest

import (
	"os"
	"testing"
)

// Dir is the folder that holds both networks. Without one, the test is skipped.
func Dir(t testing.TB) string {
	t.Helper()
	return folder(t, "INDEXD_TEST_NETWORK")
}

// Whisper is the folder that holds Whisper base. Without one, the test is skipped.
func Whisper(t testing.TB) string {
	t.Helper()
	return folder(t, "INDEXD_TEST_WHISPER")
}

func folder(t testing.TB, variable string) string {
	t.Helper()
	dir := os.Getenv(variable)
	if dir == "" {
		t.Skip(`needs the networks: run eval "$(.ci/test-network)"`)
	}
	return dir
}
