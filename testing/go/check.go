// Checks Antelog's checkpoints and proofs with the code of Go's checksum database, which we did not write.
// For each JSON case on standard input it prints "ok", or what is wrong.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// A receipt file, and perhaps an earlier checkpoint with the proof that the file's extends it.
type testCase struct {
	Checkpoint, Key, Earlier string
	Proof                    tlog.TreeProof
	Events                   []struct {
		Index int64
		Line  string
		Path  tlog.RecordProof
	}
}

func openTree(text, key string) (tree tlog.Tree, err error) {
	verifier, err := note.NewVerifier(key)
	if err != nil {
		return tree, err
	}
	opened, err := note.Open([]byte(text), note.VerifierList(verifier))
	if err != nil {
		return tree, err
	}
	lines := strings.Split(opened.Text, "\n")
	if tree.N, err = strconv.ParseInt(lines[1], 10, 64); err != nil {
		return tree, err
	}
	tree.Hash, err = tlog.ParseHash(lines[2])
	return tree, err
}

func check(given testCase) error {
	tree, err := openTree(given.Checkpoint, given.Key)
	if err != nil {
		return err
	}
	for _, event := range given.Events {
		if err := tlog.CheckRecord(event.Path, tree.N, tree.Hash, event.Index, tlog.RecordHash([]byte(event.Line))); err != nil {
			return err
		}
	}
	if given.Earlier == "" {
		return nil
	}
	earlier, err := openTree(given.Earlier, given.Key)
	if err != nil {
		return err
	}
	return tlog.CheckTree(given.Proof, tree.N, tree.Hash, earlier.N, earlier.Hash)
}

func main() {
	for input := json.NewDecoder(os.Stdin); input.More(); {
		var given testCase
		if err := input.Decode(&given); err != nil {
			panic(err)
		}
		if err := check(given); err != nil {
			fmt.Println(strconv.Quote(err.Error()))
		} else {
			fmt.Println("ok")
		}
	}
}
