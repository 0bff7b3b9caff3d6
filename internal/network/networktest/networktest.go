// Package networktest finds the real networks for tests.
package networktest

import (
	"os"
	"testing"
)

// Dir is the folder that holds both networks. Without one, the test is skipped.
func Dir(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("INDEXD_TEST_NETWORK")
	if dir == "" {
		t.Skip(`needs the networks: run eval "$(.ci/test-network)"`)
	}
	return dir
}
