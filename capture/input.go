package capture

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// maxZstdWindow is the most that the zstd command accepts without an option.
const maxZstdWindow = 128 << 20

// These are files that tcpdump leaves when it is stopped just after it rotates, or the disk is full.
var (
	errEmpty    = errors.New("empty, so not a capture")
	errTooShort = errors.New("too short to be a capture")
)

// A record is one packet as it was captured.
type record struct {
	unixNano int64
	link     link
	data     []byte
	length   int // of the packet before the snap length cut it
	comment  string
}

// A recordReader reads one file format. next returns a *damage after skipping bad bytes.
type recordReader interface {
	next(*record) error
}

// An input is one file or stream of a capture.
type input struct {
	files *Files
	name  string
	// reopens is set for a regular file, which stays closed until its turn.
	reopens bool
	// blocks is set where a read may wait for the writer.
	blocks bool

	raw     io.Reader
	rawErr  error // tells a failed read from failed decompression
	closers []io.Closer
	records recordReader

	head record // the next record; only its time while the file is closed
	rank int    // breaks ties in time
}

// Read reads the bytes as they are stored.
func (in *input) Read(p []byte) (int, error) {
	if in.blocks && in.files.wait != nil && !in.files.wait(time.Time{}) {
		return 0, io.EOF
	}
	n, err := in.raw.Read(p)
	in.files.done.Add(int64(n))
	if err != nil && err != io.EOF {
		in.rawErr = err
	}
	return n, err
}

func (in *input) openFile() error {
	file, err := os.Open(in.name)
	if err != nil {
		return in.named(err)
	}
	in.raw, in.closers = file, append(in.closers, file)
	return nil
}

// readHeader tells the compression and the format by their first bytes.
func (in *input) readHeader() error {
	w, err := in.decompressed()
	if err == nil {
		in.records, err = newRecordReader(w)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errTooShort
	}
	return in.named(err)
}

func (in *input) decompressed() (*window, error) {
	const zstdMagic, zstdSkippableMagic = 0xfd2fb528, 0x184d2a50
	w := &window{src: in}
	if !w.has(4) {
		return w, nil
	}
	magic := binary.LittleEndian.Uint32(w.unread)
	isGzip := uint16(magic) == 0x8b1f
	if !isGzip && magic != zstdMagic && magic&^0xf != zstdSkippableMagic {
		return w, nil
	}
	stored := bufio.NewReaderSize(io.MultiReader(bytes.NewReader(w.unread), in), 64<<10)
	if isGzip {
		inflater, err := gzip.NewReader(stored)
		return &window{src: inflater}, err
	}
	// With no goroutines of its own, the decoder waits for input on the caller's.
	inflater, err := zstd.NewReader(stored, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err != nil {
		return nil, err
	}
	in.closers = append(in.closers, inflater.IOReadCloser())
	return &window{src: inflater}, nil
}

func newRecordReader(w *window) (recordReader, error) {
	if !w.has(blockFrame) {
		if errors.Is(w.end(), io.EOF) {
			return nil, errEmpty
		}
		return nil, w.end()
	}
	if _, isPcap := pcapOrder(w.unread); isPcap {
		reader := &pcapReader{window: w}
		if err := reader.readFileHeader(); err != nil {
			return nil, err
		}
		if reader.link.first == unsupportedLayer {
			return nil, fmt.Errorf("%v is not supported", reader.link.kind)
		}
		return reader, nil
	}
	reader := &pcapngReader{window: w}
	if kind, _, order := reader.blockHeader(); kind == sectionBlock && order.uint32(w.unread[8:]) == byteOrderMagic {
		return reader, nil
	}
	return nil, errors.New("not a pcap or pcapng capture" + formatHint(w.unread))
}

// formatHint names the files that are most often taken for a capture.
func formatHint(start []byte) string {
	for _, format := range [...]struct{ magic, hint string }{
		{"\xfd7zXZ", "it is compressed with xz; pipe it through xzcat"},
		{"BZh", "it is compressed with bzip2; pipe it through bzcat"},
		{"\x04\x22\x4d\x18", "it is compressed with LZ4; pipe it through lz4cat"},
		{"PK\x03\x04", "it is a zip archive; unpack it, or if it is a ReplayMod recording, name it as a file"},
		{"\xff\xfe", "it is UTF-16 text, which PowerShell's > makes of any output; save with tcpdump -w FILE"},
	} {
		if bytes.HasPrefix(start, []byte(format.magic)) {
			return ": " + format.hint
		}
	}
	return ""
}

// named starts an error with the input's name, once.
func (in *input) named(err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", in.name, err)
}

func (in *input) close() error {
	var err error
	for _, closer := range in.closers {
		err = errors.Join(err, closer.Close())
	}
	in.raw = nil
	in.closers = nil
	in.records = nil
	in.head.data = nil
	return err
}
