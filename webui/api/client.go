package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
)

// Client calls the API. Its paths follow /api/v1 and may have a query. A refusal is an *Error.
//
// A result is decoded from JSON, unless it is an io.Writer, which gets the body as it is, or nil.
type Client struct {
	// URL is the daemon's address, such as http://127.0.0.1:7433.
	URL string
	// Token is needed over the network, but not on the data folder's socket.
	Token string
	// Transport defaults to http.DefaultTransport.
	Transport http.RoundTripper
}

// Get sends a GET request.
func (c *Client) Get(ctx context.Context, path string, query url.Values, result any) error {
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	return c.do(ctx, http.MethodGet, path, "", nil, result)
}

// Send sends a request with a JSON body, or with no body if that is nil.
func (c *Client) Send(ctx context.Context, method, path string, body, result any) error {
	if body == nil {
		return c.do(ctx, method, path, "", nil, result)
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return c.do(ctx, method, path, "application/json", bytes.NewReader(encoded), result)
}

// Upload posts a form with files, which are streamed.
func (c *Client) Upload(ctx context.Context, path string, fields url.Values, files []string, result any) error {
	for _, file := range files {
		if info, err := os.Stat(file); err != nil {
			return err
		} else if info.IsDir() {
			return fmt.Errorf("%s is a folder, not a file", file)
		}
	}
	body, sink := io.Pipe()
	form := multipart.NewWriter(sink)
	go func() { sink.CloseWithError(writeForm(form, fields, files)) }()
	defer body.Close()
	return c.do(ctx, http.MethodPost, path, form.FormDataContentType(), body, result)
}

func writeForm(form *multipart.Writer, fields url.Values, files []string) error {
	for name, values := range fields {
		for _, value := range values {
			if err := form.WriteField(name, value); err != nil {
				return err
			}
		}
	}
	for _, path := range files {
		if err := writeFile(form, path); err != nil {
			return err
		}
	}
	return form.Close()
}

func writeFile(form *multipart.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	part, err := form.CreateFormFile(fileField, filepath.Base(path))
	if err != nil {
		return err
	}
	_, err = io.Copy(part, file)
	return err
}

func (c *Client) do(ctx context.Context, method, path, contentType string, body io.Reader, result any) error {
	request, err := http.NewRequestWithContext(ctx, method, c.URL+prefix+path, body)
	if err != nil {
		return err
	}
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := (&http.Client{Transport: c.Transport}).Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		refusal := errorBody{&Error{Message: response.Status}}
		// A body that is not our JSON comes from a proxy. The status is then the message.
		_ = json.NewDecoder(response.Body).Decode(&refusal)
		refusal.Error.Status = response.StatusCode
		return refusal.Error
	}
	switch result := result.(type) {
	case nil:
		return nil
	case io.Writer:
		_, err = io.Copy(result, response.Body)
		return err
	default:
		return json.NewDecoder(response.Body).Decode(result)
	}
}
