-- Edits the project of `usql init` through Neovim's own client, and prints what that shows.
local function await(what, condition)
  assert(vim.wait(240000, condition, 10), "no " .. what)
end

local function say(...)
  io.stdout:write(table.concat({ ... }, " "), "\n")
end

local function show_diagnostics(count)
  await(count .. " diagnostics", function() return #vim.diagnostic.get(0) == count end)
  for _, d in ipairs(vim.diagnostic.get(0)) do
    local text = vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})[1]
    say(vim.diagnostic.severity[d.severity], text, vim.split(d.message, "\n")[1])
  end
end

local function type_line(line, text)
  vim.api.nvim_buf_set_lines(0, line - 1, line, false, { text })
end

-- ask sends a request about the end of the last match of a pattern.
local function ask(method, pattern)
  vim.cmd("normal! G$")
  assert(vim.fn.search(pattern, "bce") > 0, pattern)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local response = client:request_sync(method, vim.lsp.util.make_position_params(0, client.offset_encoding), 240000, 0)
  assert(response and not response.err, vim.inspect(response))
  return response.result
end

vim.cmd.edit("report.usql")
await("client", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
local last = vim.api.nvim_buf_line_count(0)
type_line(last + 1, '@a = SELECT "😀é" + Regoin AS r FROM @sales;')
type_line(last + 2, '@b = SELECT r FROM @a; @c = EXTRACT n int FROM "/none.csv" USING Extractors.Csv();')
type_line(last + 3, '@d = SELECT "😀" + s.Product.ToU FROM @sales AS s WHERE')
show_diagnostics(3)

local item = ask("textDocument/completion", "ToU ").items[1]
vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
say(vim.fn.getline("$"))

type_line(last + 3, '@d=SELECT "😀"+s.Product.ToUpper() AS p FROM @sales AS s;')
type_line(last + 1, "@a=SELECT Region AS r FROM @sales;")
show_diagnostics(1)
say(ask("textDocument/hover", "@sales").contents.value)
vim.lsp.util.show_document(ask("textDocument/definition", "Product"), "utf-16")
say(vim.fn.getline("."):sub(vim.fn.col(".")))

vim.lsp.buf.format({ timeout_ms = 240000 })
vim.cmd("silent write")
say(table.concat(vim.fn.getline(vim.fn.line("$") - 2, "$"), "\n"))

local client = vim.lsp.get_clients({ bufnr = 0 })[1]
client:stop()
await("exit", function() return vim.lsp.get_client_by_id(client.id) == nil end)
