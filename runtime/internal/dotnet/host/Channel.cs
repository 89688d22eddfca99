// The frames that the host and the engine exchange. protocol.go describes them.

using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

namespace Usql;

enum Frame : byte
{
    Define = (byte)'D', Call = (byte)'F', New = (byte)'N', Restart = (byte)'S', Work = (byte)'W', Close = (byte)'C',
    Rows = (byte)'R', Bytes = (byte)'B', More = (byte)'M', Done = (byte)'Z', Failed = (byte)'E',
}

static class Channel
{
    const int MaxFrame = 1 << 30;

    static readonly Stream input, output;
    static readonly byte[] header = new byte[5];
    static readonly Writer outgoing = new();
    static byte[] incoming = [];

    // The frames move to descriptors of their own, out of reach of the programs that user code starts.
    static Channel()
    {
        if (OperatingSystem.IsWindows())
        {
            (input, output) = (Console.OpenStandardInput(), Console.OpenStandardOutput());
            return;
        }
        input = new FileStream(new SafeFileHandle(dup(0), ownsHandle: true), FileAccess.Read, bufferSize: 0);
        output = new FileStream(new SafeFileHandle(dup(1), ownsHandle: true), FileAccess.Write, bufferSize: 0);
        using SafeFileHandle nothing = File.OpenHandle("/dev/null");
        dup2((int)nothing.DangerousGetHandle(), 0);
        dup2(2, 1);
    }

    [DllImport("libc")] static extern int dup(int descriptor);
    [DllImport("libc")] static extern int dup2(int descriptor, int target);

    // The reader is valid until the next frame. The host ends with its input, whatever threads the user has started.
    public static Reader Receive(out Frame kind)
    {
        if (input.ReadAtLeast(header, header.Length, throwOnEndOfStream: false) < header.Length) Environment.Exit(0);
        kind = (Frame)header[0];
        int size = BitConverter.ToInt32(header, 1);
        if (incoming.Length < size) incoming = new byte[size + size / 4];
        if (input.ReadAtLeast(incoming.AsSpan(0, size), size, throwOnEndOfStream: false) < size) Environment.Exit(0);
        return new Reader(incoming, size);
    }

    // Begin starts the frame that Send sends.
    public static Writer Begin(Frame kind)
    {
        outgoing.Length = 0;
        outgoing.Take(header.Length)[0] = (byte)kind;
        return outgoing;
    }

    public static void Send()
    {
        int size = outgoing.Length - header.Length;
        if (size > MaxFrame) throw new InsufficientMemoryException("The results for one batch of rows take more than 1 GiB.");
        outgoing.Patch(1, size);
        try
        {
            output.Write(outgoing.Written);
        }
        catch (IOException) // the engine has gone, and user code must not catch that
        {
            Environment.Exit(0);
        }
    }
}

sealed class Reader(byte[] bytes, int end)
{
    int at;

    public int Left => end - at;

    public ReadOnlySpan<byte> Take(int size)
    {
        at += size;
        return bytes.AsSpan(at - size, size);
    }

    public bool Bool() => Take(1)[0] != 0;
    public int Int() => BitConverter.ToInt32(Take(4));
    public long Long() => BitConverter.ToInt64(Take(8));
    public ReadOnlySpan<int> Ints(int count) => MemoryMarshal.Cast<byte, int>(Take(4 * count));
    public string String() => Encoding.UTF8.GetString(Take(Int()));
}

sealed class Writer
{
    byte[] bytes = new byte[1 << 12];

    public int Length;
    public ReadOnlySpan<byte> Written => bytes.AsSpan(0, Length);

    public Reader Reread() => new(bytes, Length);

    // Room returns at least size bytes past the end, which count once Length is raised.
    public Span<byte> Room(int size)
    {
        if (bytes.Length - Length < size) Array.Resize(ref bytes, Math.Max(checked(Length + size), (int)Math.Min(2L * bytes.Length, Array.MaxLength)));
        return bytes.AsSpan(Length);
    }

    public Span<byte> Take(int size)
    {
        Span<byte> taken = Room(size)[..size];
        Length += size;
        return taken;
    }

    public void Bytes(ReadOnlySpan<byte> data) => data.CopyTo(Take(data.Length));
    public void Bool(bool value) => Take(1)[0] = value ? (byte)1 : (byte)0;
    public void Int(int value) => BitConverter.TryWriteBytes(Take(4), value);
    public void Long(long value) => BitConverter.TryWriteBytes(Take(8), value);
    public void Patch(int at, int value) => BitConverter.TryWriteBytes(bytes.AsSpan(at), value);
}
