using Microsoft.Analytics.Interfaces;

namespace Crm
{
    public class Numberer : IProcessor
    {
        int count;

        public override IRow Process(IRow input, IUpdatableRow output)
        {
            output.Set("number", ++count);
            return output.AsReadOnly();
        }
    }
}
