// Package authtest is a mock, on loopback, of the services that package auth calls.
package authtest

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcdump/mcdump/protocol/wire"
)

// What the mock knows. Every token that it makes holds Marker, so that a test can look for leaks.
const (
	Marker      = "s3cret"
	ClientID    = "00000000-0000-4000-8000-00000000c11d"
	AccessToken = Marker + "-minecraft"
	Name        = "Notch"
	ID          = "069a79f4-44e9-4726-a5be-fca90e38aaf5"
)

// A Server is all the services under one URL. It checks each request as the real one is said to.
type Server struct {
	*httptest.Server

	mu        sync.Mutex
	overrides map[string][]override
	joined    []string
	refreshes int
}

type override struct {
	status int
	body   string
}

// Key returns the one RSA key that is both the player's and the one that vouches for it.
var Key = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// NewServer starts a Server, which the caller closes.
func NewServer() *Server {
	s := &Server{overrides: map[string][]override{}}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

// Answer sets the answer to one coming request, for the path whose last part is step.
func (s *Server) Answer(step string, status int, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.overrides[step] = append(s.overrides[step], override{status, body})
}

// Joined reports whether the account has joined the server with a hash.
func (s *Server) Joined(serverHash string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.joined, serverHash)
}

// Refreshes counts the refresh tokens that have been spent. Each is good once.
func (s *Server) Refreshes() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refreshes
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	answer, step := override{status: http.StatusOK}, r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:]
	if queued := s.overrides[step]; len(queued) > 0 {
		answer, s.overrides[step] = queued[0], queued[1:]
	} else if body, ok := s.answer(r); !ok {
		answer = override{http.StatusUnauthorized, `{"error":"invalid_grant"}`}
	} else if answer.body = body; body == "" {
		answer.status = http.StatusNoContent
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.status)
	_, _ = io.WriteString(w, answer.body)
}

func (s *Server) answer(r *http.Request) (body string, ok bool) {
	var sent struct {
		Properties struct {
			AuthMethod, SiteName, RpsTicket, SandboxID string
			UserTokens                                 []string
		}
		RelyingParty, TokenType, IdentityToken, AccessToken, SelectedProfile, ServerID string
	}
	if r.Header.Get("Content-Type") == "application/json" {
		_ = json.NewDecoder(r.Body).Decode(&sent) // a bad body fails the checks below
	}
	p, bearer, undashed := sent.Properties, r.Header.Get("Authorization") == "Bearer "+AccessToken, strings.ReplaceAll(ID, "-", "")
	const xboxToken = `{"Token":"` + Marker + `-%s","DisplayClaims":{"xui":[{"uhs":"hash"}]}}`
	profile := fmt.Sprintf(`{"id":%q,"name":%q,"properties":[]}`, undashed, Name)
	switch r.Method + " " + r.URL.Path {
	case "POST /consumers/oauth2/v2.0/devicecode":
		return `{"device_code":"` + Marker + `-device","user_code":"ABCD1234","verification_uri":"https://example.org/link","expires_in":900,"interval":1}`,
			r.FormValue("client_id") == ClientID && r.FormValue("scope") == "XboxLive.signin offline_access"
	case "POST /consumers/oauth2/v2.0/token":
		if ok = r.FormValue("refresh_token") == fmt.Sprint(Marker, "-refresh", s.refreshes); ok {
			s.refreshes++
		}
		return fmt.Sprintf(`{"access_token":"%s-microsoft","refresh_token":"%[1]s-refresh%d","expires_in":3600}`, Marker, s.refreshes),
			r.FormValue("client_id") == ClientID && (ok || r.FormValue("device_code") == Marker+"-device")
	case "POST /user/authenticate":
		return fmt.Sprintf(xboxToken, "user"), p.AuthMethod == "RPS" && p.SiteName == "user.auth.xboxlive.com" &&
			p.RpsTicket == "d="+Marker+"-microsoft" && sent.RelyingParty == "http://auth.xboxlive.com" && sent.TokenType == "JWT"
	case "POST /xsts/authorize":
		return fmt.Sprintf(xboxToken, "xsts"), p.SandboxID == "RETAIL" && slices.Equal(p.UserTokens, []string{Marker + "-user"}) &&
			sent.RelyingParty == "rp://api.minecraftservices.com/"
	case "POST /authentication/login_with_xbox":
		return `{"access_token":"` + AccessToken + `","expires_in":86400}`, sent.IdentityToken == "XBL3.0 x=hash;"+Marker+"-xsts"
	case "GET /minecraft/profile":
		return profile, bearer
	case "POST /player/certificates":
		return certificate(must(hex.DecodeString(undashed))), bearer
	case "POST /session/minecraft/join":
		if ok = sent.AccessToken == AccessToken && sent.SelectedProfile == undashed; ok {
			s.joined = append(s.joined, sent.ServerID)
		}
		return "", ok
	case "GET /session/minecraft/hasJoined":
		if r.FormValue("username") == Name && slices.Contains(s.joined, r.FormValue("serverId")) {
			return profile, true
		}
		return "", true
	}
	return "", false
}

func certificate(player []byte) string {
	expires := time.Now().Add(48 * time.Hour)
	digest := sha1.Sum(append(wire.AppendFixed(player, expires.UnixMilli()), must(x509.MarshalPKIXPublicKey(Key().Public()))...))
	private := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(Key()))})
	return fmt.Sprintf(`{"keyPair":{"privateKey":%q},"publicKeySignatureV2":%q,"expiresAt":%q,"refreshedAfter":%q}`, private,
		base64.StdEncoding.EncodeToString(must(rsa.SignPKCS1v15(nil, Key(), crypto.SHA1, digest[:]))),
		expires.Format(time.RFC3339Nano), expires.Add(-8*time.Hour).Format(time.RFC3339Nano))
}
