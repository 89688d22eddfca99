package cli

import (
	"slices"

	avroextractors "github.com/usql/usql/extractors/avro"
	excelextractors "github.com/usql/usql/extractors/excel"
	jsonextractors "github.com/usql/usql/extractors/json"
	parquetextractors "github.com/usql/usql/extractors/parquet"
	sqlextractors "github.com/usql/usql/extractors/sql"
	textextractors "github.com/usql/usql/extractors/text"
	xmlextractors "github.com/usql/usql/extractors/xml"
	avrooutputters "github.com/usql/usql/outputters/avro"
	chartoutputters "github.com/usql/usql/outputters/chart"
	exceloutputters "github.com/usql/usql/outputters/excel"
	jsonoutputters "github.com/usql/usql/outputters/json"
	parquetoutputters "github.com/usql/usql/outputters/parquet"
	sqloutputters "github.com/usql/usql/outputters/sql"
	textoutputters "github.com/usql/usql/outputters/text"
	xmloutputters "github.com/usql/usql/outputters/xml"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/ml"
)

// builtIn returns the options that have all the formats and operators of the usql command.
func builtIn() engine.Options {
	return engine.Options{
		Extractors: slices.Concat(textextractors.Factories(), avroextractors.Factories(), parquetextractors.Factories(), excelextractors.Factories(),
			jsonextractors.Factories(), xmlextractors.Factories(), sqlextractors.Factories()),
		Outputters: slices.Concat(textoutputters.Factories(), avrooutputters.Factories(), parquetoutputters.Factories(), exceloutputters.Factories(),
			jsonoutputters.Factories(), xmloutputters.Factories(), sqloutputters.Factories(), chartoutputters.Factories(), ml.Outputters()),
		Processors: ml.Processors(),
	}
}
