package confluent

import (
	"iter"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

// mediaTypes is in order of preference.
var mediaTypes = []string{"application/vnd.schemaregistry.v1+json", "application/vnd.schemaregistry+json", "application/json"}

// negotiate returns the index in mediaTypes that an Accept header likes best.
func negotiate(accept string) int {
	if accept == "" || accept == "*/*" || strings.HasPrefix(accept, mediaTypes[0]) && !strings.Contains(accept, ";") {
		return 0
	}
	best, bestQuality := 0, 0.0
	for offer := range strings.SplitSeq(accept, ",") {
		name, parameters, _ := mime.ParseMediaType(offer)
		quality, err := strconv.ParseFloat(parameters["q"], 64)
		if err != nil {
			quality = 1
		}
		for i, known := range mediaTypes {
			if name == known && (quality > bestQuality || quality == bestQuality && i < best) {
				best, bestQuality = i, quality
			}
		}
	}
	return best
}

func (c *call) contentType() []string {
	chosen := negotiate(c.Header("Accept"))
	return mediaTypes[chosen : chosen+1 : chosen+1]
}

func (c *call) send(status int, body []byte) { c.Send(status, c.contentType(), body) }

func replyWithStatus[Body any](c *call, status int, body *Body) error {
	return exchange.SendJSON(&c.Call, status, c.contentType(), body)
}

func reply[Body any](c *call, body Body) error { return replyWithStatus(c, http.StatusOK, &body) }

// replyPage streams one page of a list, so that its size does not bound memory.
func replyPage[Item any](c *call, all iter.Seq[Item]) error {
	return replyPageAs(c, all, func(item Item) Item { return item })
}

// replyPageAs shapes only the items on the page.
func replyPageAs[Item, Body any](c *call, all iter.Seq[Item], shape func(Item) Body) error {
	return replyPageFrom(c, func(offset int) iter.Seq[Item] { return registry.Skip(all, offset) }, shape)
}

// replyPageFrom is for a list that need not be walked up to its offset.
func replyPageFrom[Item, Body any](c *call, from func(offset int) iter.Seq[Item], shape func(Item) Body) error {
	items, err := page(c, from)
	if err != nil {
		return err
	}
	if !c.query.Has("limit") {
		// Other registries cut lists in silence, so without this a careful client asks again.
		c.Writer.Header().Set("Stempel-Last-Page", "true")
	}
	exchange.StreamJSON(&c.Call, c.contentType(), streamedArray(func(e *jsontext.Encoder) error {
		var body Body
		name, isName := any(&body).(*string)
		for item := range items {
			var err error
			if body = shape(item); isName {
				err = e.WriteToken(jsontext.String(*name))
			} else {
				err = json.MarshalEncode(e, &body)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}))
	return nil
}

// streamedArray writes the items of a JSON array.
type streamedArray func(*jsontext.Encoder) error

func (writeItems streamedArray) MarshalJSONTo(e *jsontext.Encoder) error {
	if err := e.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	if err := writeItems(e); err != nil {
		return err
	}
	return e.WriteToken(jsontext.EndArray)
}
