// Package awssdk tests the Glue API with aws-sdk-go-v2. The SDK's package for
// Glue is so large that these tests have a build tag, awssdk: see ../suite.
package awssdk
