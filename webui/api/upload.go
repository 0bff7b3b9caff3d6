package api

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"indexd/internal/contract"
)

// The limits of an upload over the network. They do not apply to the commands.
const (
	MaxUploadBytes = 2 << 30
	MaxUploadFiles = 100
)

const (
	fileField     = "file"
	maxFields     = 20
	maxFieldBytes = 16 << 10
)

// Upload is a multipart form whose files lie in a private temporary folder until Remove.
type Upload struct {
	Fields url.Values
	// Files have a Path of our choosing and the sender's Name. There is at least one.
	Files  []contract.Clip
	folder string
}

// Remove deletes the files.
func (u *Upload) Remove() { _ = os.RemoveAll(u.folder) }

type uploadsKey struct{}

// UploadsIn stores uploads in folder instead of the system's temporary folder.
func UploadsIn(folder string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), uploadsKey{}, folder)))
	})
}

// ReceiveFiles streams a form's files to disk.
func ReceiveFiles(w http.ResponseWriter, r *http.Request) (*Upload, error) {
	if !isOwner(r) {
		if r.ContentLength > MaxUploadBytes {
			return nil, tooLarge(MaxUploadBytes)
		}
		r.Body = http.MaxBytesReader(w, r.Body, MaxUploadBytes)
	}
	form, err := r.MultipartReader()
	if err != nil {
		return nil, BadRequest("send the files as multipart/form-data, in the field %q", fileField)
	}
	upload := &Upload{Fields: url.Values{}}
	base, _ := r.Context().Value(uploadsKey{}).(string)
	if upload.folder, err = os.MkdirTemp(base, "indexd-upload"); err != nil {
		return nil, err
	}
	if err := upload.receive(form, isOwner(r)); err != nil {
		upload.Remove()
		return nil, classifyUploadError(err)
	}
	return upload, nil
}

func (u *Upload) receive(form *multipart.Reader, unlimited bool) error {
	for fields := 0; ; {
		part, err := form.NextPart()
		switch {
		case err == io.EOF && len(u.Files) == 0: //nolint:errorlint // A wrapped EOF means a form that was cut short.
			return BadRequest("no file was sent in the field %q", fileField)
		case err == io.EOF: //nolint:errorlint // As above.
			return nil
		case err != nil:
			return err
		case part.FormName() != fileField || part.FileName() == "":
			if fields++; fields > maxFields {
				return BadRequest("the form has more than %d fields", maxFields)
			}
			err = u.receiveField(part)
		case len(u.Files) == MaxUploadFiles && !unlimited:
			return problem(http.StatusRequestEntityTooLarge, "too_large", "one upload may hold %d files", MaxUploadFiles)
		default:
			err = u.receiveFile(part)
		}
		if err != nil {
			return err
		}
	}
}

func (u *Upload) receiveField(part *multipart.Part) error {
	value, err := io.ReadAll(io.LimitReader(part, maxFieldBytes+1))
	if len(value) > maxFieldBytes {
		return BadRequest("the field %q is longer than %d bytes; a file needs a file name", part.FormName(), maxFieldBytes)
	}
	if len(value) > 0 {
		u.Fields.Add(part.FormName(), string(value))
	}
	return err
}

func (u *Upload) receiveFile(part *multipart.Part) error {
	path := filepath.Join(u.folder, strconv.Itoa(len(u.Files)))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	u.Files = append(u.Files, contract.Clip{Path: path, Name: strings.ToValidUTF8(part.FileName(), "\uFFFD")})
	_, err = io.Copy(file, part)
	return errors.Join(err, file.Close())
}

// classifyUploadError reports a malformed form as a bad request. Refusals and disk errors are returned unchanged.
func classifyUploadError(err error) error {
	if _, ours := errors.AsType[*fs.PathError](err); ours || classify(err).Status != http.StatusInternalServerError {
		return err
	}
	return BadRequest("the upload is incomplete or malformed: %v", err)
}

func (u *Upload) only() (contract.Clip, error) {
	if len(u.Files) != 1 {
		return contract.Clip{}, BadRequest("send one file, not %d", len(u.Files))
	}
	return u.Files[0], nil
}

func (u *Upload) openOnly() (*os.File, error) {
	file, err := u.only()
	if err != nil {
		return nil, err
	}
	return os.Open(file.Path)
}

// restoreNames moves the files into a folder of their own, under the sender's names.
func (u *Upload) restoreNames() (string, error) {
	folder := filepath.Join(u.folder, "named")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return "", err
	}
	for _, file := range u.Files {
		target := filepath.Join(folder, file.Name)
		if _, err := os.Lstat(target); !filepath.IsLocal(file.Name) || !errors.Is(err, fs.ErrNotExist) {
			return "", BadRequest("the file name %q cannot be used, or is used twice", file.Name)
		}
		if err := os.Rename(file.Path, target); err != nil {
			return "", err
		}
	}
	return folder, nil
}
