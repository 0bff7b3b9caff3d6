package names

import (
	"slices"
	"strings"
	"testing"
)

var people = []string{
	"José García", "Jose Garcia", "Jan Smith", "Jon Smith", "John Smith Jr", "Søren O'Brien", "He So", "Łukasz Weiß",
	"Анна Ёлкина", "山田 太郎", "Caller 12", "Caller 13", "Margaret Thatcher", "किरण राव", "करण राव",
}

func namesOf(ids []int64) string {
	var found []string
	for _, id := range ids {
		found = append(found, people[id])
	}
	return strings.Join(found, "; ")
}

func everyone() (names Matcher) {
	for id, name := range people {
		names.Add(int64(id), name, map[string][]string{"Margaret Thatcher": {"Iron Lady", "Jan Smith"}}[name])
	}
	return names
}

func TestANameForgivesCaseAccentsOrderAndOneTypoButMixesUpNobody(t *testing.T) {
	names := everyone()
	for query, want := range map[string]string{
		"José García": "José García", "jose\u0301 GARCÍA": "José García", "jose garcia": "Jose Garcia", "Garcia, Josè": "José García; Jose Garcia",
		"jan smith": "Jan Smith", "Smith Jon": "Jon Smith", "Jen Smith": "Jan Smith; Jon Smith; Margaret Thatcher",
		"soren obrien": "Søren O'Brien", "Soren O Brien": "Søren O'Brien", "lukasz weiss": "Łukasz Weiß", "so he": "He So",
		"елкина анна": "Анна Ёлкина", "山田太郎": "山田 太郎", "राव किरण": "किरण राव",
		"Thatcher": "Margaret Thatcher", "thacher": "Margaret Thatcher", "Thatcehr Margaret": "Margaret Thatcher", "margaret_thatcherr": "Margaret Thatcher",
		"iron lady": "Margaret Thatcher", "caller-12": "Caller 12",
		"Margret Thacher": "", "Caller 14": "", "Ho": "", "Denis Thatcher": "", `"*`: "", "": "",
	} {
		if got := namesOf(names.Match(query)); got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}

func TestCompletionOffersTheBestFirst(t *testing.T) {
	names := everyone()
	for typed, want := range map[string]string{
		"jo":        "José García; Jose Garcia; Jon Smith; John Smith Jr",
		"smith jo":  "Jon Smith; John Smith Jr",
		"jon smith": "Jon Smith; Jan Smith; Margaret Thatcher; John Smith Jr",
		"山":         "山田 太郎",
	} {
		if got := namesOf(names.Complete(typed)); got != want {
			t.Errorf("%q offers %q, want %q", typed, got, want)
		}
	}
}

func TestFileNamesPartIntoWords(t *testing.T) {
	if got, want := Words("Journée_News03.wav 朝日"), []string{"journee", "news", "03", "wav", "朝", "日"}; !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}

func FuzzNames(f *testing.F) {
	f.Add("José O'Brien", "obrien jose")
	f.Fuzz(func(t *testing.T, name, query string) {
		var names Matcher
		names.Add(1, name, nil)
		if found := names.Match(query); len(names.Match(name)) != 1 || len(names.Complete(query)) < len(found) {
			t.Errorf("%q is not found by itself, or %q finds what it does not complete", name, query)
		}
		Words(name)
	})
}
