//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// usage is what some work took: seconds, and the peak of resident memory in megabytes.
type usage struct {
	wall, cpu, memory float64
	output            []byte
}

// indexd builds the program from the same source as the benchmark, so that both have one model.
func (b *bench) indexd() string {
	return once(b, "indexd", func() string {
		path := filepath.Join(b.Cache, "indexd")
		b.execute("go", "build", "-o", path, "indexd/cmd/indexd")
		return path
	})
}

func (b *bench) command(line ...string) *exec.Cmd {
	command := exec.CommandContext(b.ctx, line[0], line[1:]...)
	command.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "INDEXD_CONFIG=") })
	return command
}

// execute runs a command to its end. Its CPU time includes its children's.
func (b *bench) execute(line ...string) (u usage) {
	var stdout, stderr bytes.Buffer
	command := b.command(line...)
	command.Stdout, command.Stderr = &stdout, &stderr
	began := time.Now()
	check(command.Start())
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	// The peak that wait reports starts from the parent's own, so it is read while the child lives.
	for ticks := time.Tick(20 * time.Millisecond); ; {
		select {
		case <-ticks:
			u.memory = max(u.memory, megabytesOf(command.Process.Pid, "VmHWM"))
		case err := <-ended:
			expect(err == nil, "%s: %v: %s", strings.Join(line, " "), err, &stderr)
			state := command.ProcessState
			return usage{time.Since(began).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), u.memory, stdout.Bytes()}
		}
	}
}

// megabytesOf reads a figure of a process's memory, or 0 once it has ended.
func megabytesOf(pid int, field string) (megabytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, value, _ := strings.Cut(string(status), field+":")
	_, _ = fmt.Sscan(value, &megabytes)
	return megabytes * 1024 / 1e6
}

// cpuOf is the CPU time that a running process has used.
func cpuOf(pid int) float64 {
	const ticksPerSecond, userField = 100, 11
	stat := must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	return float64(must(strconv.Atoi(fields[userField]))+must(strconv.Atoi(fields[userField+1]))) / ticksPerSecond
}

// best repeats a command, and keeps the least of each time: other work on the machine only adds.
func (b *bench) best(line ...string) usage {
	least := b.execute(line...)
	for range b.repeats - 1 {
		u := b.execute(line...)
		least.wall, least.cpu, least.memory = min(least.wall, u.wall), min(least.cpu, u.cpu), max(least.memory, u.memory)
	}
	return least
}

// timed gives the seconds that some work takes.
func timed(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds()
}

// percentile is by the nearest rank.
func percentile[T cmp.Ordered](values []T, percent int) T {
	return slices.Sorted(slices.Values(values))[(len(values)*percent+99)/100-1]
}
