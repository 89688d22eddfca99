// What a compiled expression of a script runs in. Its code takes each argument's column, then calls Each.

using System;

namespace Usql;

public sealed class Call
{
    readonly Reader arguments;
    readonly int count;
    readonly bool makesOperator;
    Func<object> factory;

    Call(Reader arguments, bool makesOperator) => (this.arguments, count, this.makesOperator) = (arguments, arguments.Int(), makesOperator);

    // Evaluate leaves the results in a frame that is ready to send.
    internal static void Evaluate(Action<Call> unit, Reader arguments) => unit(new Call(arguments, makesOperator: false));

    internal static Func<object> Factory(Action<Call> unit, Reader arguments)
    {
        var call = new Call(arguments, makesOperator: true);
        unit(call);
        return call.factory;
    }

    public T[] Argument<T>() => Codec<T>.Instance.Read(arguments, count);

    public void Each<T>(Func<int, T> expression)
    {
        if (makesOperator)
        {
            factory = () => expression(0);
            return;
        }
        Codec<T> codec = Codec<T>.Instance;
        var results = new T[count];
        for (int row = 0; row < results.Length; row++)
        {
            Failure.Row = row;
            results[row] = codec.Mutable ? codec.Copy(expression(row), out _) : expression(row);
        }
        Failure.Row = -1;
        Writer to = Channel.Begin(Frame.Done);
        to.Int(count);
        codec.Write(to, results, count);
    }

    // Block makes an expression of a lambda's statements.
    public static T Block<T>(Func<T> block) => block();
}
