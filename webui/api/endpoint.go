package api

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"indexd/internal/archive"
)

const (
	maxBodyBytes = 1 << 20
	jsonType     = "application/json"
)

// call is one request, as a handler sees it.
type call struct {
	ctx     context.Context
	archive *archive.Archive
	w       http.ResponseWriter
	r       *http.Request
	// id is the {id} of the path, and upload the files of a form.
	id     int64
	upload *Upload
	// answered is set once a download has begun.
	answered bool
}

// none stands for no input, or no result.
type none struct{}

// encoding is where an endpoint finds its input.
type encoding int

const (
	inQuery encoding = iota
	inJSON
	inForm
)

// endpoint is a handler with its input and output types, from which the OpenAPI file is generated.
type endpoint struct {
	encoding encoding
	in, out  reflect.Type
	serve    func(*call) error
}

func handle[In, Out any](from encoding, handler func(*call, In) (Out, error)) endpoint {
	return endpoint{from, reflect.TypeFor[In](), reflect.TypeFor[Out](), func(c *call) error {
		var in In
		err := c.read(from, &in)
		if c.upload != nil {
			defer c.upload.Remove()
		}
		if err != nil {
			return err
		}
		out, err := handler(c, in)
		if err != nil || c.answered {
			return err
		}
		if _, empty := any(out).(none); empty {
			c.w.WriteHeader(http.StatusNoContent)
		} else {
			writeJSON(c.w, http.StatusOK, out)
		}
		return nil
	}}
}

func (e endpoint) on(a *archive.Archive) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := &call{ctx: r.Context(), archive: a, w: w, r: r}
		err := e.serve(c)
		if err == nil {
			return
		}
		if !c.answered {
			WriteError(w, r, err)
			return
		}
		if c.ctx.Err() == nil {
			slog.Error("download failed", "path", r.URL.Path, "error", err)
		}
		// Abort the connection, so that the client cannot mistake a partial file for a complete one.
		panic(http.ErrAbortHandler)
	}
}

func (c *call) read(from encoding, in any) (err error) {
	if id := c.r.PathValue("id"); id != "" {
		if c.id, err = strconv.ParseInt(id, 10, 64); err != nil || c.id < 1 {
			return problem(http.StatusNotFound, "not_found", "%q is not an id", id)
		}
	}
	if from == inQuery {
		return decodeQuery(c.r.URL.RawQuery, in)
	}
	if c.r.URL.RawQuery != "" {
		return BadRequest("this request takes its input in the body, not in the URL")
	}
	if from == inJSON {
		return decodeJSON(http.MaxBytesReader(c.w, c.r.Body, maxBodyBytes), in)
	}
	if c.upload, err = ReceiveFiles(c.w, c.r); err != nil {
		return err
	}
	return decodeValues(strictDecoder, c.upload.Fields, in)
}

// decodeJSON takes an empty body as an empty object.
func decodeJSON(body io.Reader, in any) error {
	content, err := io.ReadAll(body)
	if err != nil || len(content) == 0 {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(in)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return BadRequest("%s cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return BadRequest("the body is not the JSON object expected: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if decoder.More() {
		return BadRequest("the body has more data after its JSON object")
	}
	return nil
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	body, err := json.Marshal(value)
	if err != nil {
		status = http.StatusInternalServerError
		body, _ = json.Marshal(errorBody{classify(err)})
	}
	w.Header().Set("Content-Type", jsonType)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	// A failed write means that the caller has gone.
	_, _ = w.Write(append(body, '\n'))
}

// download streams a file. With no name, a browser shows it rather than saving it.
func (c *call) download(contentType, name string, write func(io.Writer) error) error {
	header := c.w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Cache-Control", "no-store")
	if name != "" {
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	}
	// A failure within the first buffer can still be answered as an error.
	buffer := bufio.NewWriterSize(c, 32<<10)
	if err := write(buffer); err != nil {
		return err
	}
	c.answered = true
	return buffer.Flush()
}

func (c *call) Write(p []byte) (int, error) {
	c.answered = true
	return c.w.Write(p)
}
