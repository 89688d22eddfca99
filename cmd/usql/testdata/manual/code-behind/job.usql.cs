namespace Lab
{
    public static class F
    {
        public static string Fail(string s) { return Deeper(s) + "!"; }

        static string Deeper(string s) { throw new System.InvalidOperationException("no " + s); }
    }
}
