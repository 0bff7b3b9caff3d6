package onnx

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"sync"
	"unsafe"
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

// Tensor is a named input or output of a model.
type Tensor struct {
	Name  string
	Shape []int64
	Data  []float32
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

// Run computes output.Data from input, on the calling thread alone. Both shapes must fit the model.
func (s *Session) Run(input, output Tensor) error {
	s.running <- struct{}{}
	defer func() { <-s.running }()
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.session == 0 {
		return fs.ErrClosed
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	inputName, inputValue, err := s.lend(input, &pins)
	if err != nil {
		return err
	}
	defer s.api.releaseValue(inputValue)
	outputName, outputValue, err := s.lend(output, &pins)
	if err != nil {
		return err
	}
	defer s.api.releaseValue(outputValue)
	return s.api.check(s.api.run(s.session, 0, &inputName, &inputValue, 1, &outputName, 1, &outputValue))
}

// lend gives the runtime a tensor's memory without copying it. The value is valid while the memory is pinned.
func (s *Session) lend(t Tensor, pins *runtime.Pinner) (name *byte, value handle, err error) {
	if len(t.Data) == 0 {
		return nil, 0, fmt.Errorf("tensor %s is empty", t.Name)
	}
	name = &append([]byte(t.Name), 0)[0]
	pins.Pin(name)
	pins.Pin(&t.Data[0])
	size := uintptr(len(t.Data)) * unsafe.Sizeof(t.Data[0])
	err = s.api.check(s.api.createTensorWithData(
		s.api.cpuMemory, t.Data, size, t.Shape, uintptr(len(t.Shape)), float32Elements, &value))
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
