package confluent

func (c *call) root() error { return reply(c, struct{}{}) }

// associations has none to give, which sends clients on to naming by topic.
func (c *call) associations() error { return reply(c, []struct{}{}) }

func (c *call) clusterID() error {
	type clusters struct {
		Kafka    string `json:"kafka-cluster"`
		Registry string `json:"schema-registry-cluster"`
	}
	type scope struct {
		Path     []string `json:"path"`
		Clusters clusters `json:"clusters"`
	}
	// No Kafka cluster holds the data, but clients expect both names.
	return reply(c, struct {
		Scope scope `json:"scope"`
	}{scope{Clusters: clusters{Kafka: "stempel", Registry: "stempel"}}})
}

func (c *call) serverVersion() error {
	return reply(c, struct {
		Version string `json:"version"`
		Commit  string `json:"commitId"`
	}{c.options.Version, c.options.Commit})
}

func (c *call) deployment() error {
	return reply(c, struct {
		Attributes []string `json:"attributes"`
	}{})
}
