package speakers

import "testing"

func TestDefaultIDIsThatOfTheBuiltInModel(t *testing.T) {
	if got, want := DefaultID(), Default().ID(); got != want {
		t.Errorf("DefaultID is %s, and the model's is %s", got, want)
	}
}
