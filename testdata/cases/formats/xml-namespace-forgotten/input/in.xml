<feed xmlns="urn:f" xmlns:m="urn:m" m:lang="en"><entry id="a&amp;b"><title>T</title><m:meta>
<m:by>B</m:by>
</m:meta></entry></feed>