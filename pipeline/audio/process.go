package audio

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"indexd/internal/parallel"
)

// stallLimit is how long ffmpeg may write nothing before it counts as hung.
const stallLimit = 5 * time.Minute

var errStalled = errors.New("ffmpeg stopped answering")

// HaveFFmpeg reports whether formats other than WAV can be read now.
func HaveFFmpeg() bool {
	_, err := exec.LookPath("ffmpeg")
	return err == nil
}

func ffmpegCommand(ctx context.Context, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "ffmpeg", arguments...)
	// FFREPORT would write a log into the working folder, which may be a watched one.
	command.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "FFREPORT=") }), "AV_LOG_FORCE_NOCOLOR=1")
	return command
}

// checkFFmpeg has ffmpeg convert a moment of silence. A file is blamed for a failure only if that works.
func checkFFmpeg(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, stallLimit)
	defer cancel()
	command := ffmpegCommand(limited, "-v", "error", "-f", "wav", "-i", "pipe:0", "-c:a", "pcm_s16le", "-f", "matroska", "pipe:1")
	var complaint bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(EncodeWAV(make([]float32, Rate/10))), &complaint
	output, err := command.Output()
	if err == nil && bytes.Contains(output, []byte("matroska")) {
		return nil
	}
	reason := cmp.Or(fieldText(complaint.Bytes()), cmp.Or(err, errors.New("it writes no audio")).Error())
	return cmp.Or(ctx.Err(), fmt.Errorf("%w: ffmpeg does not work, so install it again: %s", ErrUnavailable, reason))
}

// process is one run of ffmpeg. Reading it gives its output.
type process struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	output io.Reader
	stall  *time.Timer
	log    *ffmpegLog
	// logEnded is closed once all of the log has been read.
	logEnded chan struct{}
	// wait gives the result, once all of the output has been read or the process was cancelled.
	wait func() error
}

// startProcess does not wait for ffmpeg, so that several can start side by side.
func startProcess(ctx context.Context, arguments []string, log *ffmpegLog) (*process, error) {
	if !HaveFFmpeg() {
		return nil, fmt.Errorf("audio other than uncompressed WAV %w", ErrNeedsFFmpeg)
	}
	p := &process{log: log, logEnded: make(chan struct{})}
	p.ctx, p.cancel = context.WithCancelCause(ctx)
	command := ffmpegCommand(p.ctx, arguments...)
	stdout, outErr := command.StdoutPipe()
	stderr, logErr := command.StderrPipe()
	if err := errors.Join(outErr, logErr, command.Start()); err != nil {
		p.cancel(nil)
		return nil, fmt.Errorf("%w: starting ffmpeg: %w", ErrUnavailable, err)
	}
	p.output, p.stall = stdout, time.AfterFunc(stallLimit, func() { p.cancel(errStalled) })
	p.stall.Stop()
	go func() {
		defer close(p.logEnded)
		// With nobody reading its log, ffmpeg would block, so a panic here stops it.
		if err := parallel.Catch(func() error { log.read(stderr); return nil }); err != nil {
			p.cancel(err)
		}
	}()
	p.wait = sync.OnceValue(func() error {
		<-p.logEnded
		return command.Wait()
	})
	return p, nil
}

// describe returns once ffmpeg has described its input, or has given up.
func (p *process) describe() description {
	p.stall.Reset(stallLimit)
	defer p.stall.Stop()
	select {
	case <-p.log.described:
	case <-p.logEnded:
	}
	return p.log.input
}

func (p *process) Read(data []byte) (int, error) {
	p.stall.Reset(stallLimit)
	defer p.stall.Stop()
	return p.output.Read(data)
}

// finish waits for ffmpeg, and returns an error if it ended for a reason other than the file's content.
func (p *process) finish() error {
	_, _ = io.Copy(io.Discard, p) // The process's result tells more than the pipe's.
	exit, failed := errors.AsType[*exec.ExitError](p.wait())
	switch cause := context.Cause(p.ctx); {
	case errors.Is(cause, errStalled):
		return unavailable(cause)
	case errors.As(cause, new(*parallel.Panic)):
		return cause
	case cause != nil:
		return p.ctx.Err()
	case !failed:
		return nil
	case p.log.interrupted || endedFromOutside(exit.ExitCode()):
		return fmt.Errorf("%w: ffmpeg was stopped: %w", ErrUnavailable, exit)
	case p.log.firstError == "":
		// ffmpeg always says what is wrong with a file.
		return cmp.Or(checkFFmpeg(p.ctx), fmt.Errorf("%w: ffmpeg failed and gave no reason: %w", ErrUnavailable, exit))
	}
	return nil
}

// endedFromOutside is true of the exit codes of a signal or a crash. ffmpeg itself gives 255 for a signal that it
// catches, and a script around it 128 plus the signal's number. Windows gives codes from 0xC0000000 for a crash.
func endedFromOutside(code int) bool {
	return code == -1 || code == 255 || code > 128 && code < 160 || uint32(code)>>24 == 0xC0
}

func (p *process) stop() {
	p.cancel(nil)
	_ = p.wait() // It was killed, or finish has reported its result.
}
