// Command app is the HTTP program that the suite releases. Its argument is its version, with
// which it answers every request, and some versions are faulty.
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// shutdownDelay is how long it serves after SIGTERM, so that kube-proxy can let go of it first.
const shutdownDelay = 5 * time.Second

func main() {
	version := os.Args[1]
	switch version {
	case "crash":
		crash(43, "DATABASE_URL is not set")
	case "late-crash":
		time.AfterFunc(5*time.Second, func() { crash(47, "the cache is corrupt") })
	case "leak":
		leak()
	}

	http.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, version) })
	http.HandleFunc("/lose-database", func(http.ResponseWriter, *http.Request) {
		time.AfterFunc(time.Second, func() { crash(53, "the database is down") })
	})
	server := &http.Server{Addr: ":8080"}
	go func() {
		if err := server.ListenAndServe(); err != http.ErrServerClosed {
			log.Fatal(err)
		}
	}()
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	<-terminated
	<-time.After(shutdownDelay)
	if err := server.Shutdown(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func crash(code int, message string) {
	if err := os.WriteFile("/dev/termination-log", []byte(message), 0o600); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

// leak fills a container's 32 MiB in about two seconds. It gives up at 256, should there be no limit.
func leak() {
	var kept [][]byte
	for tick := time.Tick(50 * time.Millisecond); len(kept) < 256; <-tick {
		kept = append(kept, bytes.Repeat([]byte{1}, 1<<20))
	}
	log.Fatal("no memory limit was met")
}
