// Package onnx writes ONNX models, and runs them on ONNX Runtime, which it loads at run time without cgo.
package onnx

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
)

// apiVersion asks for the C API of ONNX Runtime 1.16, which every later release also serves.
const apiVersion = 16

// Values of the enums in onnxruntime_c_api.h.
const (
	logFatalOnly    = 4 // ORT_LOGGING_LEVEL_FATAL
	deviceAllocator = 0 // OrtDeviceAllocator
	defaultMemory   = 0 // OrtMemTypeDefault
)

type (
	// handle points to an object of the runtime.
	handle uintptr
	// status is an OrtStatus, or 0 for success.
	status uintptr
)

// api is the part of OrtApi that we call, with the objects that all sessions share.
type api struct {
	env, cpuMemory handle

	getErrorMessage        func(status) string
	createEnv              func(logLevel int32, logID string, env *handle) status
	disableTelemetryEvents func(env handle) status
	createSessionFromArray func(env handle, model []byte, size uintptr, options handle, session *handle) status
	run                    func(session, options handle, inputNames **byte, inputs *handle, inputCount uintptr,
		outputNames **byte, outputCount uintptr, outputs *handle) status
	createSessionOptions func(options *handle) status
	disableMemPattern    func(options handle) status
	setIntraOpNumThreads func(options handle, threads int32) status
	createTensorWithData func(memory handle, data []byte, size uintptr, shape []int64, rank uintptr,
		elements int32, value *handle) status
	createCPUMemoryInfo   func(allocator, memoryType int32, memory *handle) status
	releaseStatus         func(status)
	releaseSession        func(handle)
	releaseValue          func(handle)
	releaseSessionOptions func(handle)
}

// apiBase is OrtApiBase.
type apiBase struct{ getAPI, getVersionString uintptr }

// bind looks the functions up by their positions in OrtApi, which never change.
func (a *api) bind(table unsafe.Pointer) {
	for position, function := range map[uintptr]any{
		2:   &a.getErrorMessage,
		3:   &a.createEnv,
		6:   &a.disableTelemetryEvents,
		8:   &a.createSessionFromArray,
		9:   &a.run,
		10:  &a.createSessionOptions,
		17:  &a.disableMemPattern,
		24:  &a.setIntraOpNumThreads,
		49:  &a.createTensorWithData,
		69:  &a.createCPUMemoryInfo,
		93:  &a.releaseStatus,
		95:  &a.releaseSession,
		96:  &a.releaseValue,
		100: &a.releaseSessionOptions,
	} {
		purego.RegisterFunc(function, *(*uintptr)(unsafe.Add(table, position*unsafe.Sizeof(position))))
	}
}

// start loads the library at path and sets the runtime up.
func start(path string) (*api, error) {
	// Later releases report to their maker as they start, before DisableTelemetryEvents can be called.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return nil, err
	}
	entry, err := loadSymbol(path, "OrtGetApiBase")
	if err != nil {
		return nil, err
	}
	var (
		getBase    func() *apiBase
		getAPI     func(version uint32) unsafe.Pointer
		getVersion func() string
	)
	purego.RegisterFunc(&getBase, entry)
	base := getBase()
	purego.RegisterFunc(&getAPI, base.getAPI)
	purego.RegisterFunc(&getVersion, base.getVersionString)
	// An old release would print a complaint of its own if it were asked for the API.
	var table unsafe.Pointer
	var minor int
	if _, err := fmt.Sscanf(getVersion(), "1.%d", &minor); err != nil || minor >= apiVersion {
		table = getAPI(apiVersion)
	}
	if table == nil {
		return nil, fmt.Errorf("version %s is older than 1.%d", getVersion(), apiVersion)
	}
	a := new(api)
	a.bind(table)
	if err := a.check(a.createEnv(logFatalOnly, "indexd", &a.env)); err != nil {
		return nil, err
	}
	return a, errors.Join(
		a.check(a.disableTelemetryEvents(a.env)),
		a.check(a.createCPUMemoryInfo(deviceAllocator, defaultMemory, &a.cpuMemory)),
	)
}

// check turns a status into an error of one line, and releases it.
func (a *api) check(s status) error {
	if s == 0 {
		return nil
	}
	defer a.releaseStatus(s)
	return errors.New(strings.Join(strings.Fields(a.getErrorMessage(s)), " "))
}
