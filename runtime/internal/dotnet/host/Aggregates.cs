// The bases of users' aggregators, by their number of arguments.

namespace Microsoft.Analytics.Interfaces;

public abstract class IAggregate
{
    public abstract void Init();
}

public abstract class IAggregate<T1, TResult> : IAggregate
{
    public abstract void Accumulate(T1 t1);
    public abstract TResult Terminate();
}

public abstract class IAggregate<T1, T2, TResult> : IAggregate
{
    public abstract void Accumulate(T1 t1, T2 t2);
    public abstract TResult Terminate();
}

public abstract class IAggregate<T1, T2, T3, TResult> : IAggregate
{
    public abstract void Accumulate(T1 t1, T2 t2, T3 t3);
    public abstract TResult Terminate();
}

public abstract class IAggregate<T1, T2, T3, T4, TResult> : IAggregate
{
    public abstract void Accumulate(T1 t1, T2 t2, T3 t3, T4 t4);
    public abstract TResult Terminate();
}

public abstract class IAggregate<T1, T2, T3, T4, T5, TResult> : IAggregate
{
    public abstract void Accumulate(T1 t1, T2 t2, T3 t3, T4 t4, T5 t5);
    public abstract TResult Terminate();
}

public abstract class IAggregate<T1, T2, T3, T4, T5, T6, TResult> : IAggregate
{
    public abstract void Accumulate(T1 t1, T2 t2, T3 t3, T4 t4, T5 t5, T6 t6);
    public abstract TResult Terminate();
}

public abstract class IAggregate<T1, T2, T3, T4, T5, T6, T7, TResult> : IAggregate
{
    public abstract void Accumulate(T1 t1, T2 t2, T3 t3, T4 t4, T5 t5, T6 t6, T7 t7);
    public abstract TResult Terminate();
}

public abstract class IAggregate<T1, T2, T3, T4, T5, T6, T7, T8, TResult> : IAggregate
{
    public abstract void Accumulate(T1 t1, T2 t2, T3 t3, T4 t4, T5 t5, T6 t6, T7 t7, T8 t8);
    public abstract TResult Terminate();
}

public abstract class IAggregate<T1, T2, T3, T4, T5, T6, T7, T8, T9, TResult> : IAggregate
{
    public abstract void Accumulate(T1 t1, T2 t2, T3 t3, T4 t4, T5 t5, T6 t6, T7 t7, T8 t8, T9 t9);
    public abstract TResult Terminate();
}
