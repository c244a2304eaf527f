package source

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// withoutAWS leaves the SDK no credentials to find, and no service to ask for any.
func withoutAWS(t *testing.T) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(t.TempDir(), "absent"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(t.TempDir(), "absent"))
}

var authorization = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=key/(\d+/eu-west-1/aps/aws4_request), SignedHeaders=(\S+), Signature=(\w+)$`)

// checkSignature answers only a request that the key "key" with the secret "hush" has signed for eu-west-1.
func checkSignature(w http.ResponseWriter, r *http.Request) {
	parts := authorization.FindStringSubmatch(r.Header.Get("Authorization"))
	body, err := io.ReadAll(r.Body)
	if parts == nil || err != nil {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	r.Header.Set("Host", r.Host)
	var headers strings.Builder
	for name := range strings.SplitSeq(parts[2], ";") {
		fmt.Fprintf(&headers, "%s:%s\n", name, r.Header.Get(name))
	}
	canonical := fmt.Appendf(nil, "%s\n%s\n\n%s\n%s\n%x", r.Method, r.URL.Path, headers.String(), parts[2], sha256.Sum256(body))
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", r.Header.Get("X-Amz-Date"), parts[1], sha256.Sum256(canonical))
	signature := []byte("AWS4hush")
	for _, part := range append(strings.Split(parts[1], "/"), toSign) {
		mac := hmac.New(sha256.New, signature)
		mac.Write([]byte(part))
		signature = mac.Sum(nil)
	}
	if fmt.Sprintf("%x", signature) != parts[3] {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	fmt.Fprint(w, scalarOne)
}

func TestRequestsAreSigned(t *testing.T) {
	withoutAWS(t)
	g := NewWithT(t)
	sources, err := load(t, t.TempDir(), strings.ReplaceAll(`sources:
- {name: default, address: URL/workspaces/ws-1, sigv4: {region: eu-west-1, access_key: key, secret_key: hush}, http_headers: {X-Team: {values: [a]}}}
- {name: wrong, address: URL, sigv4: {region: eu-west-1, access_key: key, secret_key: other}}`, "URL", serve(t, checkSignature)))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(sources.Query(t.Context(), probe)).To(Equal(one))
	g.Expect(sources.Query(t.Context(), ask("wrong", "shop")).Error).To(ContainSubstring("403"))
}

func TestAServerStartsBeforeItHasCredentials(t *testing.T) {
	withoutAWS(t)
	g := NewWithT(t)
	t.Setenv("AWS_PROFILE", "private")
	sources, err := fromFlags(t, "--prometheus-address="+serve(t, checkSignature), "--prometheus-sigv4-region=eu-west-1")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(sources.Query(t.Context(), probe).Error).To(And(ContainSubstring("sigv4"), Not(ContainSubstring("private"))))

	t.Setenv("AWS_PROFILE", "")
	t.Setenv("AWS_ACCESS_KEY_ID", "key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "hush")
	g.Expect(sources.Query(t.Context(), probe)).To(Equal(one))
}
