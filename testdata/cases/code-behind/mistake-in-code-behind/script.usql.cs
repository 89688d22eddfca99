public static class Tax
{
    public static decimal Gross(decimal net) { return net * 1.2; }
}
