package onnx

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"sync"
)

// Session is a loaded model. It is safe for concurrent use.
type Session struct {
	api *api
	// running holds a token per call of Run. Go's scheduler does not limit calls into C, and more
	// of them than there are cores would only take more memory.
	running chan struct{}

	mu      sync.RWMutex
	session handle
}

// Open loads a model from the bytes of its file.
func Open(model []byte) (*Session, error) {
	a, err := load()
	if err != nil {
		return nil, err
	}
	if len(model) == 0 {
		return nil, errors.New("the model is empty")
	}
	var options handle
	if err := a.check(a.createSessionOptions(&options)); err != nil {
		return nil, err
	}
	defer a.releaseSessionOptions(options)
	err = errors.Join(
		a.check(a.setIntraOpNumThreads(options, 1)),
		// The runtime would keep a memory plan for every input shape that it has seen.
		a.check(a.disableMemPattern(options)),
	)
	if err != nil {
		return nil, err
	}
	s := &Session{api: a, running: make(chan struct{}, runtime.GOMAXPROCS(0))}
	if err := a.check(a.createSessionFromArray(a.env, model, uintptr(len(model)), options, &s.session)); err != nil {
		return nil, err
	}
	return s, nil
}

// Run computes the outputs, in their own memory, on the calling thread alone. All shapes must fit the model.
func (s *Session) Run(inputs, outputs []Tensor) error {
	s.running <- struct{}{}
	defer func() { <-s.running }()
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.session == 0 {
		return fs.ErrClosed
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	var names []*byte
	var values []handle
	for _, t := range slices.Concat(inputs, outputs) {
		name, value, err := s.lend(t, &pins)
		if err != nil {
			return err
		}
		defer s.api.releaseValue(value)
		names, values = append(names, name), append(values, value)
	}
	n := len(inputs)
	return s.api.check(s.api.run(s.session, 0, &names[0], &values[0], uintptr(n), &names[n], uintptr(len(outputs)), &values[n]))
}

// lend gives the runtime a tensor's memory without copying it. The value is valid while the memory is pinned.
func (s *Session) lend(t Tensor, pins *runtime.Pinner) (name *byte, value handle, err error) {
	if len(t.data) == 0 {
		return nil, 0, fmt.Errorf("tensor %s is empty", t.name)
	}
	name = &append([]byte(t.name), 0)[0]
	pins.Pin(name)
	pins.Pin(&t.data[0])
	err = s.api.check(s.api.createTensorWithData(
		s.api.cpuMemory, t.data, uintptr(len(t.data)), t.shape, uintptr(len(t.shape)), int32(t.elementType), &value))
	return name, value, err
}

// Close waits for the calls that are running, and frees the model.
func (s *Session) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.session != 0 {
		s.api.releaseSession(s.session)
		s.session = 0
	}
}
