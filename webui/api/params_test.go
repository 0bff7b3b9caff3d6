package api

import (
	"net/url"
	"testing"
)

func TestAPageNeverKeepsOnlyTheLastOfTwoValues(t *testing.T) {
	if _, err := ParseQuery(url.Values{"station": {"P1", "P2"}}); err == nil {
		t.Error("two stations were accepted")
	}
	if query, err := ParseQuery(url.Values{"station": {"P1", "P1"}}); err != nil || query.Station != "P1" {
		t.Errorf("one station twice gives %+v, %v", query, err)
	}
}
