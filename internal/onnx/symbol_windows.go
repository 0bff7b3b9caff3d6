package onnx

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

func loadSymbol(path, name string) (uintptr, error) {
	// These flags keep the working directory out of the search.
	var search uintptr = windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS
	if filepath.IsAbs(path) {
		search |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	library, err := windows.LoadLibraryEx(path, 0, search)
	if err != nil {
		return 0, err
	}
	return windows.GetProcAddress(library, name)
}
