package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"indexd/internal/contract"
	"indexd/internal/testkit"
)

// broker is a real nats-server on loopback, which keeps its port across restarts.
type broker struct {
	*testing.T
	*server.Server
	options server.Options
}

func startBroker(t *testing.T, options server.Options) *broker {
	t.Helper()
	options.Host, options.Port, options.StoreDir = "127.0.0.1", server.RANDOM_PORT, t.TempDir()
	options.NoSigs, options.NoLog, options.AuthTimeout, options.TLSTimeout = true, true, 30, 30
	b := &broker{T: t, options: options}
	b.start()
	b.options.Port = b.Addr().(*net.TCPAddr).Port
	t.Cleanup(b.stop)
	return b
}

func (b *broker) start() {
	b.Helper()
	var err error
	if b.Server, err = server.NewServer(b.options.Clone()); err != nil {
		b.Fatal(err)
	}
	if b.Start(); !b.ReadyForConnections(time.Minute) {
		b.Fatal("the broker did not start")
	}
}

func (b *broker) stop() {
	b.Shutdown()
	b.WaitForShutdown()
}

// stream is the state of one of the broker's streams.
func (b *broker) stream(name string) server.StreamState {
	b.Helper()
	info, err := b.Jsz(&server.JSzOptions{Accounts: true, Streams: true})
	if err != nil {
		b.Fatal(err)
	}
	for _, account := range info.AccountDetails {
		for _, stream := range account.Streams {
			if stream.Name == name {
				return stream.State
			}
		}
	}
	b.Fatalf("there is no stream %s", name)
	return server.StreamState{}
}

// selfSigned writes a certificate for loopback, which is its own authority, and its key.
func selfSigned(t *testing.T) (certificate, key string) {
	t.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}, IsCA: true, BasicConstraintsValid: true}
	public, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	if err != nil {
		t.Fatal(err)
	}
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		t.Fatal(err)
	}
	certificate, key = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	testkit.Write(t, certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: public}))
	testkit.Write(t, key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}))
	return certificate, key
}

func TestTheBrokerIsReachedWithTLSAndAPasswordThatIsNeverShown(t *testing.T) {
	t.Parallel()
	const password, wrong = "open-sesame", "open-barley"
	certificate, key := selfSigned(t)
	secure, err := server.GenTLSConfig(&server.TLSConfigOpts{CertFile: certificate, KeyFile: key, CaFile: certificate, Verify: true})
	if err != nil {
		t.Fatal(err)
	}
	b := startBroker(t, server.Options{JetStream: true, Username: "indexd", Password: password, TLSConfig: secure, TLSVerify: true})
	address := b.Addr().String()
	files := ", tls_ca: '" + certificate + "', tls_certificate: '" + certificate + "', tls_key: '" + key + "'"
	s, remote := newSite(t), newSite(t)
	s.configure("nats: {timeout: 5s, url: 'tls://indexd:" + password + "@" + address + "'" + files + "}")
	remote.configure("nats: {user: indexd" + files + "}")
	remote.env = []string{"INDEXD_NATS_PASSWORD=" + password, "INDEXD_NATS_URL=tls://" + address}
	writeTone(t, filepath.Join(s.watched, "tone.wav"), 1)

	d := s.serve()
	shown := d.awaitProblem("no worker is connected")
	worker := remote.start("worker", s.watched)
	d.awaitFiles(contract.Counts{Indexed: 1})
	shown += s.run("config") + remote.run("config")

	for url, want := range map[string]string{
		"tls://indexd:" + wrong + "@" + address:    "Authorization Violation",
		"tls://indexd:1/" + wrong + "@" + address:  "%2F",
		"tls://indexd:" + wrong + ",1@" + address:  "%2C",
		"tls://indexd:" + wrong + "%zz@" + address: "%25",
	} {
		_, err := remote.try("worker", s.watched, "--nats", url)
		if err == nil {
			t.Fatalf("%s was accepted", url)
		}
		// The first line is the test's own echo of the command.
		_, message, _ := strings.Cut(err.Error(), "\n")
		if shown += message; !strings.Contains(message, want) {
			t.Errorf("%s gave %q", url, message)
		}
	}
	if _, err := newSite(t).try("worker", s.watched, "--nats", "tls://"+address); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("an unknown authority gave %v", err)
	}

	b.stop()
	shown += d.awaitProblem("cannot be reached")
	worker.awaitLog("cannot be reached", 1)
	shown += d.expect("/status", "cannot be reached") + d.output() + worker.output()
	if strings.Contains(shown, password) || strings.Contains(shown, wrong) {
		t.Errorf("a password is in:\n%s", shown)
	}
}

func TestTheDaemonSaysWhatIsWrongWithTheBrokerAndWaitsForIt(t *testing.T) {
	t.Parallel()
	c := newCluster(t, server.Options{})
	writeTone(t, filepath.Join(c.watched, "tone.wav"), 1)
	c.broker.stop()
	d := c.daemon()
	c.worker(1, c.watched)
	d.awaitProblem("cannot be reached")

	c.broker.options.JetStream = false
	c.broker.start()
	d.awaitProblem("needs JetStream")
	c.broker.stop()

	c.broker.options.JetStream = true
	c.broker.start()
	d.awaitFiles(contract.Counts{Indexed: 1})

	newSite(t).serve("--nats", c.url).awaitProblem("another daemon uses the queue indexd")
	writeTone(t, filepath.Join(c.watched, "longer.wav"), 2)
	d.awaitFiles(contract.Counts{Indexed: 2})
}

func TestTheQueueFitsTheBrokersLimits(t *testing.T) {
	t.Parallel()
	for name, limits := range map[string]struct{ server, account string }{
		"a size is required":   {"", "max_bytes_required: true"},
		"the account is small": {"", "max_bytes_required: true, max_file: 20MB"},
		"each stream is small": {"", "max_bytes_required: true, disk_max_stream_bytes: 3MB"},
		"the server is small":  {"max_file_store: 10MB", "max_streams: 2"},
	} {
		t.Run(name, func(t *testing.T) {
			var options server.Options
			if err := options.ProcessConfigString(fmt.Sprintf(`
				max_payload: 2048
				jetstream: {%s}
				no_auth_user: indexd
				accounts: {archive: {users: [{user: indexd, password: unused}], jetstream: {%s}}}
			`, limits.server, limits.account)); err != nil {
				t.Fatal(err)
			}
			c := newCluster(t, options)
			cut(t, "programmes/news-01", 8, 28, filepath.Join(c.watched, tuesday))
			d := c.daemon()
			c.worker(1, c.watched)
			d.awaitFiles(contract.Counts{Indexed: 1})
			if c.broker.stream("OBJ_indexd").LastSeq == 0 {
				t.Error("the result did not go through the object store")
			}

			// Another timeout makes the daemon set the queue up again, now that its streams have reserved the room.
			d.stop()
			testkit.Write(t, c.config, []byte("listen: 127.0.0.1:0\nnats: {timeout: 4s}\n"))
			c.daemon().awaitLog("workers can join", 1)
		})
	}
}
