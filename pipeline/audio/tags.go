package audio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const maxTagLength = 500

// fieldText reads a field that ends at its first NUL. RIFF does not record its encoding.
func fieldText(field []byte) string {
	field, _, _ = bytes.Cut(field, []byte{0})
	// The detector ignores a last character that is not ASCII, so give it one that is.
	field = append(bytes.Clone(field), ' ')
	likely, _, _ := charset.DetermineEncoding(field, "")
	return tagText(field, likely)
}

// tagText gives a tag's first value, on one line and of bounded length.
func tagText(field []byte, from encoding.Encoding) string {
	decoded, _ := from.NewDecoder().Bytes(field) // Bad bytes become U+FFFD; these decoders do not fail.
	text, _, _ := strings.Cut(string(decoded), "\x00")
	return fmt.Sprintf("%.*s", maxTagLength, strings.Join(strings.Fields(text), " "))
}

// infoTags reads a LIST chunk of type INFO.
func infoTags(chunk []byte, order binary.ByteOrder) Tags {
	var tags Tags
	rest, isInfo := bytes.CutPrefix(chunk, []byte("INFO"))
	for isInfo && len(rest) >= 8 {
		id, size := string(rest[:4]), int(min(int64(order.Uint32(rest[4:])), int64(len(rest)-8)))
		switch id {
		case "INAM":
			tags.Title = fieldText(rest[8:][:size])
		case "ICRD":
			tags.Date = fieldText(rest[8:][:size])
		}
		rest = bytes.TrimLeft(rest[8+size:], "\x00")
	}
	return tags
}

// bextTags reads a Broadcast WAV's origination date and time (EBU Tech 3285).
func bextTags(chunk []byte) Tags {
	if len(chunk) < 338 {
		return Tags{}
	}
	return Tags{Origination: chunkStamp(chunk[320:338])}
}

// cartTags reads the title and the start of the period in which a cart may be aired (AES46).
func cartTags(chunk []byte) Tags {
	if len(chunk) < 470 {
		return Tags{}
	}
	tags := Tags{Title: fieldText(chunk[4:68])}
	// In a cart chunk, this date means "at once".
	if start := chunkStamp(chunk[452:470]); !strings.HasPrefix(start, "1900-01-01") {
		tags.Origination = start
	}
	return tags
}

// The standards allow any separator.
var (
	chunkDate = regexp.MustCompile(`^([12]\d{3})\D(\d\d)\D(\d\d)$`)
	chunkTime = regexp.MustCompile(`^(\d\d)\D(\d\d)\D(\d\d)$`)
)

// chunkStamp reads ten bytes of date and eight of time. Midnight means that no time was set.
func chunkStamp(field []byte) string {
	date, clock := chunkDate.FindSubmatch(field[:10]), chunkTime.FindSubmatch(field[10:])
	if date == nil {
		return ""
	}
	stamp := string(bytes.Join(date[1:], []byte("-")))
	if clock != nil {
		stamp += " " + string(bytes.Join(clock[1:], []byte(":")))
	}
	return strings.TrimSuffix(stamp, " 00:00:00")
}

// id3Encodings is indexed by a text frame's first byte.
var id3Encodings = []encoding.Encoding{
	charmap.Windows1252,
	unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	unicode.UTF8,
}

// id3Tags reads the title and the date of an ID3v2.3 or v2.4 tag, which editors put in WAV files.
func id3Tags(chunk []byte) Tags {
	if len(chunk) < 10 || string(chunk[:3]) != "ID3" || chunk[3] < 3 {
		return Tags{}
	}
	frames := map[string]string{}
	for rest := chunk[10:]; len(rest) > 10 && rest[0] != 0; {
		size := int64(binary.BigEndian.Uint32(rest[4:]))
		if chunk[3] >= 4 {
			size = syncSafe(rest[4:])
		}
		body := rest[10:][:min(size, int64(len(rest)-10))]
		if rest[0] == 'T' && len(body) > 1 && int(body[0]) < len(id3Encodings) {
			frames[string(rest[:4])] = tagText(body[1:], id3Encodings[body[0]])
		}
		rest = rest[10+len(body):]
	}
	date := frames["TYER"]
	if dayMonth := frames["TDAT"]; len(date) == 4 && len(dayMonth) == 4 {
		date += "-" + dayMonth[2:] + "-" + dayMonth[:2]
		if clock := frames["TIME"]; len(clock) == 4 {
			date += " " + clock[:2] + ":" + clock[2:]
		}
	}
	return Tags{Title: frames["TIT2"], Date: frames["TDRC"]}.or(Tags{Date: strings.ToValidUTF8(date, "")})
}

// syncSafe reads ID3's sizes of seven bits a byte.
func syncSafe(b []byte) int64 {
	return int64(b[0])<<21 | int64(b[1])<<14 | int64(b[2])<<7 | int64(b[3])
}
