// Package imageref reads the parts of an image reference that releases are named by.
//
// Kubernetes stores any string as an image, and a release of an invalid one needs a name
// to be rolled back under. So what does not parse is cut at the same separators.
package imageref

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/distribution/reference"
)

// digestLength is how much of a digest a name shows.
const digestLength = 12

var longDigest = regexp.MustCompile(`@[a-z0-9]+:([0-9a-f]{12})[0-9a-f]*$`)

// Version returns the tag, or else the start of the digest, or else "latest".
func Version(image string) string {
	if parts := reference.ReferenceRegexp.FindStringSubmatch(image); parts != nil {
		return cmp.Or(parts[2], shortDigest(parts[3]), "latest")
	}
	name, digest, hasDigest := strings.Cut(image, "@")
	if _, tag, hasTag := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":"); hasTag {
		return tag
	}
	if hasDigest {
		return shortDigest(digest)
	}
	return "latest"
}

// Base returns an image without its registry and path, which a mirror may change, and with
// its digest shortened: registry.example/shop/web:v2@sha256:0123456789abcdef… is web:v2@0123456789ab.
func Base(image string) string {
	return longDigest.ReplaceAllString(path.Base(image), "@$1")
}

func shortDigest(digest string) string {
	hex := digest[strings.Index(digest, ":")+1:]
	return hex[:min(len(hex), digestLength)]
}
