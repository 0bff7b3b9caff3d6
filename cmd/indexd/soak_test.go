package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"indexd/internal/contract"
	"indexd/internal/testkit"
	"indexd/pipeline/audio"
)

// workload is work that a kill can interrupt.
type workload struct {
	// command is what the user runs, and runs again if it failed. With none, a file arrives.
	command []string
	file    string
}

// soakJobs are arrivals, enrolments and re-indexes in turn.
func soakJobs(t *testing.T) (jobs []workload, files int) {
	t.Helper()
	readers, err := os.ReadDir(testkit.WAV(t, "newsroom", "enrol"))
	if err != nil {
		t.Fatal(err)
	}
	names := []string{"reader-3663", "reader-1993"}
	for _, reader := range readers {
		if reader.Name() != names[0] && reader.Name() != names[1] {
			names = append(names, reader.Name())
		}
	}
	folder := t.TempDir()
	for i := range soakKills {
		round := i / 3
		path := filepath.Join(folder, fmt.Sprintf("%d.wav", i))
		switch i % 3 {
		case 0:
			start := float64(round / 12 * 120)
			cut(t, fmt.Sprintf("programmes/news-%02d", round%12+1), start, start+120, path)
			jobs, files = append(jobs, workload{file: path}), files+1
		case 1:
			cut(t, "enrol/"+names[round]+"/clip", 0, 22, path)
			jobs = append(jobs, workload{command: []string{"enroll", names[round], path}})
		case 2:
			jobs = append(jobs, workload{command: []string{"reindex"}})
		}
	}
	return jobs, files
}

func (s *site) arrive(file string) {
	testkit.Copy(s, file, filepath.Join(s.watched, filepath.Base(file)))
}

func TestKillsAtRandomMomentsChangeNothing(t *testing.T) {
	jobs, files := soakJobs(t)

	// The undisturbed run also shows how long each job takes, so that the kills fall within them.
	calm, arrived := newSite(t), 0
	d, takes := calm.serve(), make([]time.Duration, len(jobs))
	for i, job := range jobs {
		start := time.Now()
		if job.file != "" {
			calm.arrive(job.file)
			arrived++
			d.awaitFiles(contract.Counts{Indexed: arrived})
		} else {
			calm.run(job.command...)
		}
		takes[i] = time.Since(start)
	}
	d.stop()

	s, random := newSite(t), rand.New(rand.NewPCG(1, 2))
	var unfinished [][]string
	for i, job := range jobs {
		// Every fourth victim is a command with no daemon, or a daemon that is still starting.
		var victim, user *process
		switch alone := i%4 == 3; {
		case alone && job.file == "":
			user = s.start(job.command...)
			victim = user
		case alone:
			victim = s.start("serve")
		default:
			victim = s.serve()
			if job.file == "" {
				user = s.start(job.command...)
			}
		}
		if job.file != "" {
			s.arrive(job.file)
		}
		time.Sleep(time.Duration(random.Float64() * float64(takes[i])))
		victim.kill()
		if user != nil {
			if <-user.ended; !user.command.ProcessState.Success() {
				unfinished = append(unfinished, job.command)
			}
		}
	}
	t.Logf("%d kills cut %d commands short", len(jobs), len(unfinished))
	d = s.serve()
	d.awaitFiles(contract.Counts{Indexed: files})
	for _, command := range unfinished {
		s.run(command...)
	}
	if got, want := s.findings(), calm.findings(); got != want {
		t.Errorf("after the kills:\n%s\nundisturbed:\n%s", got, want)
	}
	if report := s.run("check"); report != "No damage found.\n" {
		t.Error(report)
	}
}

func TestManyFilesDroppedAtOnceAreEachIndexedOnce(t *testing.T) {
	s := newSite(t)
	d := s.serve()
	random, samples := rand.New(rand.NewPCG(3, 4)), make([]float32, audio.Rate/4)
	unseen := map[string]bool{}
	for i := range soakFiles {
		for j := range samples {
			samples[j] = random.Float32()/10 - 0.05
		}
		var wav bytes.Buffer
		wav.Write(audio.EncodeWAV(samples))
		path := filepath.Join(s.watched, fmt.Sprint(i%7), fmt.Sprint(i%11), fmt.Sprint(i%3), fmt.Sprintf("take %d.wav", i))
		testkit.Write(t, path, wav.Bytes())
		unseen[path] = true
	}
	// However busy the machine is, only a standstill fails the test.
	for indexed := 0; indexed < soakFiles; {
		before := indexed
		d.await(fmt.Sprint("more than ", before, " files are indexed"), func() bool {
			time.Sleep(200 * time.Millisecond)
			indexed = fetch[contract.Status](d, "/status").Recordings.Indexed
			return indexed > before
		})
	}
	if queue := d.awaitFiles(contract.Counts{Indexed: soakFiles}).Queue; queue.TotalAnalysed != soakFiles || queue.TotalFailures != 0 {
		t.Errorf("%d analyses and %d failures for %d files", queue.TotalAnalysed, queue.TotalFailures, soakFiles)
	}
	for offset := 0; offset <= soakFiles; offset += 1000 {
		for _, airing := range fetch[contract.RecordingList](d, fmt.Sprint("/recordings?limit=1000&offset=", offset)).Airings {
			if !unseen[airing.Path] {
				t.Errorf("%s is listed twice, or was never there", airing.Path)
			}
			delete(unseen, airing.Path)
		}
	}
	if len(unseen) > 0 {
		t.Errorf("%d files are not listed", len(unseen))
	}
	d.stop()
}
