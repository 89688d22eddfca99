// The files of extractors and outputters. The engine does the reading and writing, so they may be anywhere.

using System;
using System.Collections.Generic;
using System.IO;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.Analytics.Interfaces;

namespace Usql;

sealed class InputFile(long length) : IUnstructuredReader
{
    public override Stream BaseStream { get; } = new InputStream(length);
}

sealed class OutputFile : IUnstructuredWriter
{
    public readonly OutputStream Stream = new();
    public override Stream BaseStream => Stream;
}

// A read fills its buffer unless the file ends, as much user code assumes.
sealed class InputStream(long length) : Stream
{
    const int BlockSize = 256 << 10;

    readonly byte[] block = new byte[Math.Min(length, BlockSize)];
    long blockStart, blockEnd, position;

    public override bool CanRead => true;
    public override bool CanSeek => true;
    public override bool CanWrite => false;
    public override long Length => length;
    public override long Position { get => position; set => Seek(value, SeekOrigin.Begin); }

    public override long Seek(long offset, SeekOrigin origin)
    {
        offset += origin == SeekOrigin.Current ? position : origin == SeekOrigin.End ? length : 0;
        return position = offset >= 0 ? offset : throw new IOException("Cannot seek to before the start of the file.");
    }

    public override int Read(byte[] buffer, int offset, int count) => Read(buffer.AsSpan(offset, count));

    public override int Read(Span<byte> buffer)
    {
        int done = 0;
        while (done < buffer.Length && position < length)
        {
            Fetch();
            int size = (int)Math.Min(buffer.Length - done, blockEnd - position);
            block.AsSpan((int)(position - blockStart), size).CopyTo(buffer[done..]);
            (done, position) = (done + size, position + size);
        }
        return done;
    }

    public override int ReadByte()
    {
        if (position >= length) return -1;
        Fetch();
        return block[position++ - blockStart];
    }

    // Only one thread may talk to the engine.
    public override Task<int> ReadAsync(byte[] buffer, int offset, int count, CancellationToken _) => Task.FromResult(Read(buffer, offset, count));
    public override ValueTask<int> ReadAsync(Memory<byte> buffer, CancellationToken _ = default) => new(Read(buffer.Span));

    void Fetch()
    {
        if (position >= blockStart && position < blockEnd) return;
        blockStart = position - position % BlockSize;
        blockEnd = Math.Min(length, blockStart + BlockSize);
        Writer request = Channel.Begin(Frame.More);
        request.Long(blockStart);
        request.Long(blockEnd);
        Channel.Send();
        Reader from = Channel.Receive(out _);
        from.Take(from.Left).CopyTo(block);
    }

    public override void Flush() { }
    public override void SetLength(long value) => throw new NotSupportedException("An extractor's input cannot be changed.");
    public override void Write(byte[] buffer, int offset, int count) => throw new NotSupportedException("An extractor's input cannot be changed.");
}

// It ignores Flush and Dispose, which outputters call for every row.
sealed class OutputStream : Stream
{
    const int BlockSize = 256 << 10;

    readonly Writer pending = new();
    long sent;
    bool marked;

    public override bool CanRead => false;

    // Outputters make a StreamWriter for each row, and it repeats its byte order mark unless it can ask for the position.
    // Until there has been a mark, writers of ZIP and the like must learn that they cannot go back.
    public override bool CanSeek => marked;
    public override bool CanWrite => true;
    public override long Length => sent + pending.Length;
    public override long Position { get => Length; set => throw Unsupported(); }

    public override void Write(byte[] buffer, int offset, int count) => Write(buffer.AsSpan(offset, count));
    public override void WriteByte(byte value) => Write([value]);

    public override void Write(ReadOnlySpan<byte> buffer)
    {
        marked |= Length == 0 && buffer is [0xEF, 0xBB, 0xBF] or [0xFF, 0xFE] or [0xFE, 0xFF] or [0xFF, 0xFE, 0, 0] or [0, 0, 0xFE, 0xFF];
        while (!buffer.IsEmpty)
        {
            int size = Math.Min(buffer.Length, BlockSize - pending.Length);
            pending.Bytes(buffer[..size]);
            buffer = buffer[size..];
            if (pending.Length == BlockSize) Send();
        }
    }

    public void Send()
    {
        Channel.Begin(Frame.Bytes).Bytes(pending.Written);
        Channel.Send();
        (sent, pending.Length) = (Length, 0);
    }

    public override void Flush() { }
    public override int Read(byte[] buffer, int offset, int count) => throw Unsupported();
    public override long Seek(long offset, SeekOrigin origin) => throw Unsupported();
    public override void SetLength(long value) => throw Unsupported();

    static NotSupportedException Unsupported() => new("An outputter can only append to its file.");
}

static class Records
{
    // Split gives the bytes between delimiters. A delimiter at the very end starts no further record.
    // With no delimiter, a record ends at CR, LF or CR LF.
    public static IEnumerable<Stream> Split(Stream input, byte[] delimiter)
    {
        bool lines = delimiter is not { Length: > 0 }, afterReturn = false;
        int size = lines ? 1 : delimiter.Length;
        var buffer = new byte[64 << 10];
        int start = 0, searched = 0, end = 0;
        while (true)
        {
            int found = lines ? buffer.AsSpan(searched..end).IndexOfAny((byte)'\r', (byte)'\n') : buffer.AsSpan(searched..end).IndexOf(delimiter);
            if (found >= 0)
            {
                found += searched;
                if (!(afterReturn && found == start && buffer[found] == '\n')) yield return new MemoryStream(buffer[start..found]);
                afterReturn = lines && buffer[found] == '\r';
                start = searched = found + size;
                continue;
            }
            byte[] next = end - start > buffer.Length / 2 ? new byte[checked(2 * buffer.Length)] : buffer;
            buffer.AsSpan(start..end).CopyTo(next);
            (buffer, start, end) = (next, 0, end - start);
            searched = Math.Max(0, end - size + 1);
            int read = input.Read(buffer, end, buffer.Length - end);
            if (read == 0) break;
            end += read;
        }
        if (end > 0) yield return new MemoryStream(buffer[..end]);
    }
}
