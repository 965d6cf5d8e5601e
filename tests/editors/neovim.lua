-- Edits a spec with Neovim's own client, set up by the lines in the manual, whose path is the argument.

local manual = table.concat(vim.fn.readfile(arg[1]), "\n")
assert(load(manual:match("```lua\n(.-)```")))()

local function wait(what, condition)
  assert(vim.wait(30000, condition, 10), "waited in vain for " .. what)
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), "\n")
end

local function write(lines, row, column)
  vim.api.nvim_buf_set_lines(0, 0, -1, false, lines)
  vim.api.nvim_win_set_cursor(0, { row, column })
end

local function wait_for_codes(wanted)
  wait(wanted, function()
    local codes = vim.tbl_map(function(it) return it.code end, vim.diagnostic.get(0))
    return table.concat(codes, " ") == wanted
  end)
end

vim.cmd.edit("agent.traj")
wait("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
local agent = vim.api.nvim_get_current_buf()

write({ 'never "🦀"; nevr drop' }, 1, 0)
wait_for_codes("unknown-keyword")
vim.lsp.buf.code_action({ apply = true })
wait("the fix", function() return text() == 'never "🦀"; never drop' end)
wait_for_codes("")

write({ "gone: never drop", "test gone passes drop" }, 1, 0)
wait_for_codes("failed-test")

write({ 'use "lib.traj"', "Read<edit" }, 2, 0)
vim.lsp.buf.format({ timeout_ms = 30000 })
assert(text() == 'use "lib.traj"\nRead < edit', text())

vim.api.nvim_win_set_cursor(0, { 2, 8 })
vim.lsp.buf.hover()
wait("the hover", function() return vim.b.lsp_floating_preview end)
local hover = text(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))
assert(hover:find("has an earlier Read") and hover:find("fails"), hover)

local at = vim.lsp.util.make_position_params(0, "utf-16")
local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/completion", at, 30000))
assert(vim.iter(answer.result):any(function(item) return item.label == "edit" end))

vim.lsp.buf.rename("change")
wait("the rename", function() return text():find("Read < change") end)
vim.cmd.wall()
vim.lsp.buf.definition()
wait("the definition", function() return vim.api.nvim_get_current_buf() ~= agent end)
assert(text() == "let change = Edit | Write", text())

print("all done")
