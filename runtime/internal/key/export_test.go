package key

// InsertHashed lets a test choose hashes that collide.
var InsertHashed = (*Table).insertHashed
