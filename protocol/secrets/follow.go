package secrets

import (
	"errors"
	"io/fs"
	"os"
	"strings"
)

// followedLog is a key log that may still be written.
type followedLog struct {
	path    string
	info    fs.FileInfo // as of the last read, or nil
	lines   string      // the whole lines read so far
	mistake error
}

// FollowKeyLog is AddKeyLog for a log that is still being written, which Refresh reads again. The file
// may be missing for now, or end in half a line, and may later be truncated or replaced.
func (k *Keyring) FollowKeyLog(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return k.AddKeyLog(path) // a pipe can be read only once
	}
	log := &followedLog{path: path}
	entries := log.read()
	if log.mistake != nil {
		return log.mistake
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.add(entries)
	k.followed = append(k.followed, log)
	return nil
}

// Following reports whether any key log is followed, so that more secrets may come.
func (k *Keyring) Following() bool { return locked(k, func() bool { return len(k.followed) > 0 }) }

// Refresh adds what the followed logs have gained, and reports whether there was anything. While they are
// unchanged, it costs one stat for each. Secrets are never forgotten. Bad lines are left to RefreshError.
func (k *Keyring) Refresh() (grew bool) {
	return locked(k, func() bool {
		before := k.count()
		for _, log := range k.followed {
			k.add(log.read())
		}
		return k.count() > before
	})
}

// RefreshError returns the latest bad line or failure that Refresh met in each followed log, or nil.
func (k *Keyring) RefreshError() error {
	return locked(k, func() (err error) {
		for _, log := range k.followed {
			err = errors.Join(err, log.mistake)
		}
		return err
	})
}

// read returns the entries that are new since the last call, and perhaps some that are not.
func (l *followedLog) read() []entry {
	text, changed, err := l.textIfChanged()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.mistake = err
	}
	if !changed {
		return nil
	}
	if !strings.HasPrefix(text, l.lines) {
		l.lines = ""
	}
	whole := strings.LastIndexByte(text, '\n') + 1
	entries, err := parseKeyLog(l.path, text[len(l.lines):whole], 1+strings.Count(l.lines, "\n"))
	if err != nil {
		l.mistake = err
	}
	l.lines = text[:whole]
	if last, found, _ := parseLine(text[whole:]); found {
		entries = append(entries, last)
	}
	for i := range entries {
		entries[i].token = strings.Clone(entries[i].token) // or each would keep a whole reading alive
	}
	return entries
}

func (l *followedLog) textIfChanged() (text string, changed bool, err error) {
	info, err := os.Stat(l.path)
	if err != nil || l.info != nil && os.SameFile(info, l.info) && info.Size() == l.info.Size() && info.ModTime().Equal(l.info.ModTime()) {
		return "", false, err
	}
	if text, err = readKeyLog(l.path); err != nil {
		return "", false, err
	}
	l.info = info
	return text, true, nil
}
