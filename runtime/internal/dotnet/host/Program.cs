// The host's main loop. Its arguments are "run" or "compile", the SDK's folder,
// that of the reference assemblies, and the engine's process id.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Text;

namespace Usql;

static class Program
{
    static readonly List<Action<Call>> units = new();
    static Operator current;

    static void Main(string[] args)
    {
        // Standard input and output belong to the engine.
        Console.SetIn(TextReader.Null);
        Console.SetOut(new StandardError());
        Assemblies.Resolve([args[1], Path.Combine(args[1], "Roslyn", "bincore")]);
        if (!OperatingSystem.IsLinux()) EndWith(int.Parse(args[3]));
        if (args[0] == "compile") Compile(args[1], args[2]);
        ActAsFramework();
        while (true)
        {
            Reader from = Channel.Receive(out Frame kind);
            try
            {
                Failure.Row = -1;
                Serve(kind, from);
                Channel.Send();
            }
            catch (Exception e)
            {
                Failure.Send(e);
            }
        }
    }

    // EndWith keeps a busy host from outliving the engine. Linux sees to that itself.
    static void EndWith(int engine) => Process.GetProcessById(engine).WaitForExitAsync().ContinueWith(_ => Environment.Exit(1));

    // This is apart from Main so that only compiling loads the compiler.
    static void Compile(string sdk, string references) => new Compiler(sdk, references).Serve();

    static void Serve(Frame kind, Reader from)
    {
        switch (kind)
        {
            case Frame.Call:
                Call.Evaluate(units[from.Int()], from);
                return;
            case Frame.New:
                current = new Operator(units[from.Int()], from);
                int mode = (int)current.Mode;
                Channel.Begin(Frame.Done).Int(mode);
                return;
            case Frame.Define:
                units.Add(Assemblies.Load(from.String()));
                break;
            case Frame.Restart:
                current.Restart();
                break;
            case Frame.Work:
                current.Work(from);
                break;
            case Frame.Close:
                current.Close();
                break;
        }
        Channel.Begin(Frame.Done);
    }

    // Azure ran the .NET Framework on Windows, in US English.
    static void ActAsFramework()
    {
        Encoding.RegisterProvider(CodePagesEncodingProvider.Instance);
        var culture = new CultureInfo("en-US");
        culture.DateTimeFormat.ShortTimePattern = "h:mm tt";
        culture.DateTimeFormat.LongTimePattern = "h:mm:ss tt";
        NumberFormatInfo numbers = culture.NumberFormat;
        (numbers.NumberDecimalDigits, numbers.PercentDecimalDigits, numbers.CurrencyNegativePattern) = (2, 2, 0);
        (numbers.PercentPositivePattern, numbers.PercentNegativePattern) = (0, 0);
        CultureInfo.CurrentCulture = CultureInfo.DefaultThreadCurrentCulture = CultureInfo.ReadOnly(culture);
    }

    // Opening standard error takes time, which a host that prints nothing is spared.
    sealed class StandardError : TextWriter
    {
        public override Encoding Encoding => Console.Error.Encoding;
        public override void Write(char value) => Console.Error.Write(value);
        public override void Write(string value) => Console.Error.Write(value);
        public override void WriteLine(string value) => Console.Error.WriteLine(value);
    }
}

static class Failure
{
    const int MaxFrames = 12, MaxMessage = 4000;

    // Row is the row of the batch that is being worked on, or -1.
    public static int Row;

    public static void Send(Exception e)
    {
        while (e is System.Reflection.TargetInvocationException { InnerException: { } cause }) e = cause;
        var text = new StringBuilder();
        for (Exception next = e; next != null; next = next.InnerException)
        {
            text.Append(next == e ? "" : "\n  caused by ").Append(next.GetType().Name).Append(": ");
            string message = next.Message?.ReplaceLineEndings("\n") ?? "";
            text.Append(message.Length > MaxMessage ? message[..MaxMessage] + "..." : message);
            AppendFrames(text, next);
        }
        Writer to = Channel.Begin(Frame.Failed);
        to.Int(Row);
        to.Bytes(Encoding.UTF8.GetBytes(text.ToString()));
        Channel.Send();
    }

    static void AppendFrames(StringBuilder text, Exception e)
    {
        int shown = 0;
        foreach (StackFrame frame in new StackTrace(e, fNeedFileInfo: true).GetFrames())
        {
            if (!Assemblies.Users.Contains(frame.GetMethod()?.Module.Assembly)) continue;
            if (shown++ == MaxFrames)
            {
                text.Append("\n  ...");
                return;
            }
            text.Append("\n  ").Append(new StackTrace(frame).ToString().Trim());
        }
    }
}
