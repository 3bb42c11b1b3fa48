//go:build linux

package faulttest

import (
	"bytes"
	"encoding/hex"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

// cut is a moment of a commit at which a connection breaks.
type cut string

const (
	midRequest cut = "cut in the middle of the request"
	// lateRequest lets the database have the request after the node saw it fail.
	lateRequest cut = "cut before the request arrives"
	lostAnswer  cut = "cut before the answer"
)

// proxy carries unencrypted connections to PostgreSQL, and cuts one when told.
type proxy struct {
	*postgrestest.Proxy
	// armed is taken by the next connection that writes to a raced subject.
	armed atomic.Pointer[cut]
	made  chan struct{}
}

func startProxy(t *testing.T, address string) *proxy {
	p := &proxy{made: make(chan struct{}, 1)}
	p.Proxy = postgrestest.NewProxy(t, address, p.carry)
	return p
}

func (p *proxy) cut(t *testing.T, how cut) {
	p.armed.Store(&how)
	select {
	case <-p.made:
	case <-time.After(30 * time.Second):
		t.Fatalf("no commit came by to be %s", how)
	}
}

func (p *proxy) carry(node, server net.Conn) {
	defer node.Close()
	defer server.Close()
	var losesAnswer atomic.Bool
	go func() {
		defer node.Close()
		p.answer(node, server, &losesAnswer)
	}()
	for buffer := make([]byte, 1<<16); ; {
		size, err := node.Read(buffer)
		if err != nil {
			return
		}
		request := buffer[:size]
		var how cut
		if bytes.Contains(request, []byte(subjectPrefix)) || bytes.Contains(request, hex.AppendEncode(nil, []byte(subjectPrefix))) {
			if armed := p.armed.Swap(nil); armed != nil {
				how = *armed
			}
		}
		switch how {
		case midRequest:
			request = request[:size/2]
		case lateRequest:
			node.Close()
			time.Sleep(20 * time.Millisecond)
		case lostAnswer:
			losesAnswer.Store(true)
		}
		_, err = server.Write(request)
		if how == midRequest || how == lateRequest {
			p.made <- struct{}{}
		}
		if err != nil || how == midRequest {
			return
		}
	}
}

// answer passes the server's messages on, up to the one that ends a marked transaction.
func (p *proxy) answer(node io.Writer, server io.Reader, losesAnswer *atomic.Bool) {
	defer func() {
		if losesAnswer.Load() {
			p.made <- struct{}{}
		}
	}()
	var held []byte
	for messages := pgproto3.NewFrontend(server, nil); ; {
		message, err := messages.Receive()
		if err != nil {
			return
		}
		if held, err = message.Encode(held); err != nil {
			return
		}
		ready, isReady := message.(*pgproto3.ReadyForQuery)
		if losesAnswer.Load() && isReady && ready.TxStatus == 'I' {
			return
		}
		if isReady || !losesAnswer.Load() && messages.ReadBufferLen() == 0 {
			if _, err := node.Write(held); err != nil {
				return
			}
			held = held[:0]
		}
	}
}
