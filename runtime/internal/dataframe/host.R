# Runs the code of an Extension.R.Reducer or Combiner. session.go describes the frames.
# All of it is in an environment of its own, which the user's code can neither see nor mask.
local(envir = new.env(parent = baseenv()), {
  requests <- file("/dev/fd/3", "rb", raw = TRUE)
  replies <- file("/dev/fd/4", "wb", raw = TRUE)
  for (locale in c("C.UTF-8", "en_US.UTF-8")) {
    if (!l10n_info()$`UTF-8`) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
  }
  options(warn = 1)

  widths <- c(bool = 1, sbyte = 1, byte = 1, short = 2, ushort = 2, int = 4, uint = 4, long = 8, ulong = 8, float = 4, double = 8)
  signed <- c("sbyte", "short", "int", "long")
  reals <- c("float", "double")
  batch_rows <- 2048
  int32 <- function(x) writeBin(as.integer(x), raw(), 4, endian = "little")

  send <- function(kind, payload = raw()) {
    writeBin(c(charToRaw(kind), int32(length(payload)), payload), replies)
    flush(replies)
  }

  fail <- function(message, fix = "") {
    send("E", c(charToRaw(enc2utf8(message)), as.raw(0), charToRaw(fix)))
    quit("no")
  }

  receive <- function() {
    header <- readBin(requests, "raw", 5)
    if (length(header) < 5) quit("no")
    list(kind = rawToChar(header[1]), payload = readBin(requests, "raw", readBin(header[-1], "integer", endian = "little")))
  }

  describe <- function(names, declared) {
    unname(Map(function(name, type) list(name = name, type = sub("?", "", type, fixed = TRUE), nullable = endsWith(type, "?")), names, declared))
  }

  # exactly refuses numbers whose whole part a double may have changed.
  exactly <- function(values, column) {
    if (any(abs(values) >= 2^53, na.rm = TRUE)) {
      fail(sprintf("the column %s has a number too large for R to hold exactly", column$name), "convert it to a string or a double in a SELECT")
    }
    values
  }

  # R has no integers but those of 32 bits, so the others are put together in doubles.
  read_whole <- function(bytes, column) {
    digits <- matrix(as.numeric(bytes), widths[[column$type]])
    values <- digits[nrow(digits), ]
    if (column$type %in% signed) values <- values - 256 * (values > 127)
    for (i in rev(seq_len(nrow(digits) - 1))) values <- values * 256 + digits[i, ]
    exactly(values, column)
    if (column$type %in% c("uint", "long", "ulong") || any(values == -2^31)) values else as.integer(values)
  }

  read_text <- function(bytes, lengths, column) {
    if (column$type == "byte[]") {
      return(unname(split(bytes, factor(rep(seq_along(lengths), lengths), seq_along(lengths)))))
    }
    if (any(bytes == 0)) fail(sprintf("the column %s has the character U+0000, which R cannot hold", column$name), "remove it in a SELECT, with Replace")
    ended <- raw(length(bytes) + length(lengths))
    ended[seq_along(bytes) + rep(seq_along(lengths) - 1, lengths)] <- bytes
    text <- readBin(ended, "character", length(lengths))
    Encoding(text) <- "UTF-8"
    text
  }

  decode <- function(payload, columns) {
    from <- rawConnection(payload)
    on.exit(close(from))
    take <- function(n) readBin(from, "raw", n)
    rows <- readBin(from, "integer", endian = "little")
    lapply(columns, function(column) {
      present <- if (take(1) != 0) take(rows) == 0 else rep(TRUE, rows)
      n <- sum(present)
      values <- if (column$type == "bool") {
        take(n) != 0
      } else if (column$type %in% reals) {
        readBin(from, "double", n, widths[[column$type]], endian = "little")
      } else if (column$type %in% names(widths)) {
        read_whole(take(n * widths[[column$type]]), column)
      } else {
        lengths <- readBin(from, "integer", n, endian = "little")
        read_text(take(sum(lengths)), lengths, column)
      }
      values[replace(cumsum(present), !present, NA)]
    })
  }

  # gather joins batches, and gives each column the class that the user's code sees.
  gather <- function(batches, columns) {
    values <- lapply(seq_along(columns), function(i) {
      all <- do.call(c, lapply(batches, `[[`, i))
      switch(columns[[i]]$type,
        decimal = exactly(as.numeric(all), columns[[i]]),
        DateTime = as.POSIXct(all, "UTC", format = "%Y-%m-%dT%H:%M:%OS"),
        all
      )
    })
    structure(values, names = vapply(columns, `[[`, "", "name"))
  }

  as_frame <- function(values, from, to, factors) {
    rows <- seq_len(to - from) + from
    cut <- function(column) if (factors && is.character(column)) factor(column[rows]) else column[rows]
    structure(lapply(values, cut), class = "data.frame", row.names = .set_row_names(length(rows)))
  }

  misfit <- function(column, value) {
    fail(
      sprintf("the column %s has %s, which does not fit %s", column$name, substr(format(value, digits = 15)[1], 1, 80), column$type),
      "convert it in the code, or change its type in PRODUCE"
    )
  }

  spell_time <- function(times) {
    microseconds <- round(as.numeric(as.POSIXct(times)) * 1e6)
    seconds <- floor(microseconds / 1e6)
    parts <- as.POSIXlt(.POSIXct(seconds, "UTC"))
    sprintf("%04d-%s.%06.0f", parts$year + 1900L, format(parts, "%m-%dT%H:%M:%S"), microseconds - seconds * 1e6)
  }

  # plain turns a column of a result into numbers, text or raw vectors, so that those of many groups can be joined.
  plain <- function(values, column) {
    if (is.factor(values)) values <- as.character(values)
    if (column$type == "byte[]") {
      if (!is.list(values) || !all(vapply(values, function(v) is.raw(v) || is.null(v), NA))) misfit(column, values)
      return(unclass(values))
    }
    if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
    if (!is.atomic(values)) misfit(column, values)
    if (column$type %in% names(widths)) {
      numbers <- suppressWarnings(as.numeric(values))
      if (any(lost <- is.na(numbers) & !is.na(values))) misfit(column, values[lost])
      return(numbers)
    }
    text <- if (column$type == "DateTime" && inherits(values, c("POSIXct", "Date"))) {
      spell_time(values)
    } else if (is.double(values) && !is.object(values)) {
      trimws(formatC(values, digits = 15, format = "fg"))
    } else {
      as.character(values)
    }
    replace(text, is.na(values), NA)
  }

  write_whole <- function(values, column) {
    width <- widths[[column$type]]
    size <- if (column$type == "bool") 2 else 256^width
    least <- if (column$type %in% signed) -size / 2 else 0
    if (any(bad <- values != floor(values) | values < least | values >= least + size)) misfit(column, values[bad])
    digits <- matrix(0, width, length(values))
    for (i in seq_len(width)) {
      higher <- floor(values / 256)
      digits[i, ] <- values - 256 * higher
      values <- higher
    }
    as.raw(digits)
  }

  encode <- function(values, column) {
    nulls <- if (is.list(values)) vapply(values, is.null, NA) else is.na(values)
    if (column$type %in% reals && !column$nullable) nulls <- nulls & !is.nan(values)
    values <- values[!nulls]
    body <- if (is.list(values)) {
      c(int32(lengths(values)), unlist(values))
    } else if (is.character(values)) {
      values <- enc2utf8(values)
      c(int32(nchar(values, "bytes")), charToRaw(paste(values, collapse = "")))
    } else if (column$type %in% reals) {
      writeBin(values, raw(), widths[[column$type]], endian = "little")
    } else {
      write_whole(values, column)
    }
    c(as.raw(any(nulls)), if (any(nulls)) as.raw(nulls), body)
  }

  setup <- structure(decode(receive()$payload, describe(1:3, "string")), names = c("role", "name", "value"))
  entries <- function(role) structure(setup$value[setup$role == role], names = setup$name[setup$role == role])
  columns_of <- function(role) describe(names(entries(role)), entries(role))
  sides <- Filter(length, list(L = columns_of("left"), R = columns_of("right")))
  variables <- if (length(sides) == 1) "inputFromUSQL" else c("leftFromUSQL", "rightFromUSQL")
  outputs <- columns_of("output")
  settings <- entries("setting") == "true"

  source_name <- names(entries("code"))
  lines <- strsplit(entries("code"), "\r\n|\r|\n")[[1]]
  source_file <- srcfilecopy(source_name, lines)
  program <- tryCatch(parse(text = lines, srcfile = source_file), error = function(e) fail(conditionMessage(e)))

  # report shows an error with the user's own lines, the innermost first.
  report <- function(error, statement) {
    own <- Filter(function(ref) identical(attr(ref, "srcfile"), source_file), lapply(sys.calls(), attr, "srcref"))
    numbers <- unique(vapply(c(rev(own), list(statement)), `[`, 0L, 1))
    places <- sprintf("  at %s:%d: %s", source_name, numbers, substr(trimws(lines[numbers]), 1, 160))
    fix <- if (inherits(error, "packageNotFoundError")) sprintf("in R, run install.packages(\"%s\")", error$package) else ""
    fail(paste(c(paste("R error:", substr(conditionMessage(error), 1, 1000)), utils::head(places, 10)), collapse = "\n"), fix)
  }

  evaluate <- function(frames) {
    results <- c("outputToUSQL", "output2USQL") # the second is from the extension's preview
    rm(list = intersect(results, names(globalenv())), envir = globalenv()) # where <<- has left the last group's
    scope <- list2env(structure(frames, names = variables), parent = globalenv())
    withCallingHandlers(
      for (i in seq_along(program)) eval(program[[i]], scope),
      error = function(e) report(e, attr(program, "srcref")[[i]])
    )
    for (name in results) {
      if (exists(name, scope)) {
        return(get(name, scope))
      }
    }
    fail(sprintf("%s does not set outputToUSQL", source_name), "end it with outputToUSQL <- result")
  }

  # as_columns returns the plain columns of one group's result, after its number.
  as_columns <- function(result, group) {
    if (settings[["printed"]]) {
      text <- utils::capture.output(print(result))
      return(list(rep(group, length(text)), seq_along(text) - 1, text))
    }
    if (is.matrix(result)) result <- as.data.frame(result)
    if (!is.data.frame(result) && !is.null(result)) {
      fail(sprintf("outputToUSQL is a %s, not a data frame", class(result)[1]), "wrap it in data.frame(), or use rReturnType: \"charactermatrix\"")
    }
    if (NROW(result) == 0) {
      return(NULL)
    }
    c(list(rep(group, nrow(result))), lapply(outputs, function(column) {
      values <- .subset2(result, column$name)
      if (is.null(values) || NCOL(values) != 1) {
        fail(
          sprintf("outputToUSQL has no column %s: it has %s", column$name, toString(names(result), 300)),
          "give it each column of PRODUCE that is not READONLY"
        )
      }
      plain(values, column)
    }))
  }

  send_results <- function(results) {
    joined <- lapply(seq_len(length(outputs) + 1), function(i) do.call(c, lapply(results, `[[`, i)))
    for (rows in split(seq_along(joined[[1]]), (seq_along(joined[[1]]) - 1L) %/% batch_rows)) {
      columns <- Map(function(values, column) encode(values[rows], column), joined[-1], outputs)
      send("O", c(int32(length(rows)), as.raw(0), int32(joined[[1]][rows]), unlist(columns)))
    }
  }

  answer <- function(values, ends) {
    results <- list()
    rows <- 0
    for (group in seq_along(ends[[1]])) {
      frames <- Map(function(side, ends) as_frame(side, if (group > 1) ends[group - 1] else 0, ends[group], settings[["factors"]]), values, ends)
      result <- as_columns(evaluate(frames), group - 1)
      results[length(results) + 1] <- list(result)
      rows <- rows + length(result[[1]])
      if (rows >= batch_rows || group == length(ends[[1]])) {
        send_results(results)
        results <- list()
        rows <- 0
      }
    }
  }

  repeat {
    send("D")
    batches <- lapply(sides, function(side) list())
    while ((frame <- receive())$kind != "G") {
      batches[[frame$kind]][[length(batches[[frame$kind]]) + 1]] <- decode(frame$payload, sides[[frame$kind]])
    }
    answer(Map(gather, batches, sides), decode(frame$payload, describe(names(sides), "int")))
  }
})
