// Package faulttest holds only tests. They build the program, run it as
// processes, and break what it stands on.
//
// STEMPEL_FAULT_SEED chooses the seed, STEMPEL_FAULT_ROUNDS the number of kills
// on each store, and STEMPEL_FAULT_SECONDS the length of the run on three nodes.
package faulttest
