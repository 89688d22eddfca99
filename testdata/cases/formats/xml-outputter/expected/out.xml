<row><a>&lt;b&gt;&amp;"]]&gt;&#xD;
</a><b-c /></row><row />