package optimize

import "github.com/usql/usql/lang/plan"

// splitScans gives each use of a file set a scan of its own if the uses want
// different files, such as today's and yesterday's. That reads little more,
// and spares passing the rows of all to each.
func splitScans(o *optimizer) {
	uses, scans := o.uses(), map[*plan.Use]plan.Node{}
	perFile := perFileColumns(o)
	for _, rowset := range o.script.Rowsets() {
		for i, scan := range o.separateScans(uses[rowset], perFile) {
			scans[uses[rowset][i]] = scan
		}
	}
	replaceEach(o, func(use *plan.Use) plan.Node {
		if scan, ok := scans[use]; ok {
			return scan
		}
		return use
	})
}

// separateScans returns a node to replace each use of one rowset, or none if sharing is better.
func (o *optimizer) separateScans(uses []*plan.Use, perFile columnSet) []plan.Node {
	const mostUses, mostOverlap = 16, 1.25 // each use costs a listing
	shared, ok := chainSource(uses[0].Rowset.Input).(*plan.Extract)
	if !ok || o.err != nil || len(uses) > mostUses || !every(uses, func(use *plan.Use) bool { return len(o.fileHints[use]) > 0 }) {
		return nil
	}
	var scans []plan.Node
	allowed := mostOverlap * bytesOf(shared.Files)
	for _, use := range uses {
		scan := o.copyOf(use)
		(&hinter{perFile: perFile}).descend(&scan, o.fileHints[use])
		own := leafOf(scan).(*plan.Extract)
		if own.Files, o.err = o.env.List(own); o.err != nil {
			return nil
		}
		if allowed -= bytesOf(own.Files); allowed < 0 {
			return nil
		}
		scans = append(scans, scan)
	}
	return scans
}

func leafOf(n plan.Node) plan.Node {
	for len(n.Inputs()) > 0 {
		n = *n.Inputs()[0]
	}
	return n
}

func bytesOf(files []plan.File) (size float64) {
	for _, file := range files {
		size += float64(file.Size)
	}
	return size
}
