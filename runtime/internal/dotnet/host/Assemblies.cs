// Loads users' assemblies, and finds what they refer to by name alone, whatever its version and key.

using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Usql;

static class Assemblies
{
    // Azure had in these what is all in our one assembly.
    public static readonly string[] Aliases = ["Microsoft.Analytics.Types", "Microsoft.Analytics.Diagnostics"];
    public static readonly Assembly Host = typeof(Assemblies).Assembly;
    public static readonly List<Assembly> Users = new();

    // Folders are searched after the working folder, which has the script's deployed files.
    public static void Resolve(string[] folders)
    {
        AppDomain.CurrentDomain.AssemblyResolve += (_, request) => Find(new AssemblyName(request.Name).Name, folders);
        AssemblyLoadContext.Default.ResolvingUnmanagedDll += (_, name) => NativeLibrary.TryLoad(Path.GetFullPath(name), out nint found) ? found : 0;
    }

    static Assembly Find(string name, string[] folders)
    {
        if (Array.IndexOf(Aliases, name) >= 0) return Host;
        if (Array.Find(AppDomain.CurrentDomain.GetAssemblies(), loaded => loaded.GetName().Name == name) is { } known) return known;
        foreach (string folder in (string[])[Environment.CurrentDirectory, .. folders])
        {
            string path = Path.Combine(folder, name + ".dll");
            if (File.Exists(path)) return AssemblyLoadContext.Default.LoadFromAssemblyPath(path);
        }
        return null;
    }

    // Load takes the paths of a compiled expression and of the assemblies that it may use, one on a line.
    public static Action<Call> Load(string paths)
    {
        string[] lines = paths.Split('\n');
        for (int i = 1; i < lines.Length; i++)
        {
            try
            {
                Assembly loaded = AssemblyLoadContext.Default.LoadFromAssemblyPath(lines[i]);
                if (loaded != Host && !Users.Contains(loaded)) Users.Add(loaded);
            }
            catch (IOException e) when (e is FileLoadException || File.Exists(lines[i]))
            {
                // .NET has an assembly of that name, which the compiler chose too.
            }
        }
        return AssemblyLoadContext.Default.LoadFromAssemblyPath(lines[0]).GetType("__Unit").GetMethod("Run").CreateDelegate<Action<Call>>();
    }

    public static Type FindType(string name) => Type.GetType(name, null, (_, simple, _) =>
        typeof(object).Assembly.GetType(simple) ?? Host.GetType(simple) ?? Users.FindLast(user => user.GetType(simple) != null)?.GetType(simple), throwOnError: true);
}
