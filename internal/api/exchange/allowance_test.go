package exchange

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stempel-registry/stempel/internal/registry"
)

func hold(t *testing.T, host *Host, caller, body string, sized bool) (*Call, error) {
	t.Helper()
	ctx := registry.WithCaller(t.Context(), registry.Caller{Name: caller})
	request := httptest.NewRequestWithContext(ctx, "POST", "/", strings.NewReader(body))
	if !sized {
		request.ContentLength = -1
	}
	c := host.Begin(httptest.NewRecorder(), request, "test", RequestIDHeader)
	var read bytes.Buffer
	err := c.ReadBody(&read)
	if err == nil && read.String() != body {
		t.Errorf("read %d of %d bytes", read.Len(), len(body))
	}
	return &c, err
}

func TestBodiesOfEverySizeAreReadWhole(t *testing.T) {
	host := NewHost(nil, 4*largeBody, slog.New(slog.DiscardHandler))
	for _, size := range []int{0, smallBody - 1, smallBody, smallBody + 1, largeBody - 1, largeBody, largeBody + 1, 4 * largeBody} {
		for _, sized := range []bool{true, false} {
			c, err := hold(t, host, "a", strings.Repeat("x", size), sized)
			if c.End(nil); err != nil {
				t.Errorf("%d bytes: %v", size, err)
			}
		}
	}
	if host.bodies.total != 0 || len(host.bodies.bySender) != 0 {
		t.Errorf("still held: %v", host.bodies.bySender)
	}
}

func TestRequestsInHandAreBoundedAndShutNobodyOut(t *testing.T) {
	host := NewHost(nil, largeBody, slog.New(slog.DiscardHandler))
	fill := func(caller, body string) (held []*Call) {
		for range heldByAll / smallBody {
			c, err := hold(t, host, caller, body, true)
			if errors.Is(err, errCrowded) {
				c.End(nil)
				break
			}
			held = append(held, c)
		}
		return held
	}
	first := fill("first", strings.Repeat("x", largeBody-1))
	if len(first) != heldByEach/largeBody {
		t.Fatalf("%d large requests are held", len(first))
	}
	for i := 1; i < heldByAll/heldByEach; i++ {
		if held := fill(fmt.Sprint(i), "{}"); len(held) != heldByEach/smallBody {
			t.Errorf("%d small requests are held", len(held))
		}
	}
	if held := fill("late", "{}"); len(held) != 1 {
		t.Errorf("a newcomer holds %d", len(held))
	}
	first[0].End(nil)
	if _, err := hold(t, host, "first", "{}", true); err != nil {
		t.Errorf("after a request has ended: %v", err)
	}
}

func TestABacklogOfLargeBodiesLeavesRoomForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host, body := NewHost(nil, 2*largeBody, slog.New(slog.DiscardHandler)), strings.Repeat("x", 2*largeBody)
		senders := []string{"flood", "flood", "flood", "flood", "flood", "other"}
		inHand := make(chan *Call, len(senders))
		for _, sender := range senders {
			go func() {
				c, _ := hold(t, host, sender, body, true)
				inHand <- c
			}()
			synctest.Wait()
		}
		if len(inHand) != 3 {
			t.Errorf("%d bodies are in hand; want two of the flood and the other's", len(inHand))
		}
		for range senders {
			(<-inHand).End(nil)
		}
	})
}
