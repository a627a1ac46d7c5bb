-- What a writer does in Neovim. Usage: nvim -u INIT -l neovim.lua SCENE FILE

local PATIENCE_MS = 30000

---@param what string
---@param condition fun(): boolean
local function wait_for(what, condition)
  if not vim.wait(PATIENCE_MS, condition, 20) then
    error(("waited in vain for %s. The findings are %s"):format(what, vim.inspect(vim.diagnostic.get(0))))
  end
end

---@param keys string
local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "mtx", false)
end

---@return vim.Diagnostic?
local function slip()
  return vim.iter(vim.diagnostic.get(0)):find(function(it)
    return it.source == "inkcheck" and vim.startswith(tostring(it.code), "slip-")
  end)
end

--- Waits for a slip, takes the first fix on its menu, waits for it to go, and saves.
---@return vim.Diagnostic
local function mend()
  wait_for("a slip", function()
    return slip() ~= nil
  end)
  local found = assert(slip())
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.ui.select = function(items, _, choose)
    choose(items[1], 1)
  end
  press("gra")
  wait_for("the slip to go", function()
    return slip() == nil
  end)
  vim.cmd.write()
  return found
end

---@type table<string, fun()>
local scenes = { mend = mend }

function scenes.slip()
  press("6Gigold = 5<Esc>")
  local found = mend()
  assert(found.code == "slip-tilde" and found.lnum == 5, vim.inspect(found))
end

function scenes.play()
  local opened ---@type string?
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.ui.open = function(address)
    opened = address
    return vim.system({ "true" })
  end
  vim.lsp.codelens.enable()
  wait_for("the lenses", function()
    return #vim.lsp.codelens.get({ bufnr = 0 }) > 0
  end)
  press("9Ggrx")
  wait_for("the browser", function()
    return opened ~= nil
  end)
  assert(opened and opened:match("^http://127%.0%.0%.1:%d+/#play/.*toll%.ink:9"), opened)
end

local state = "checking"
---@param status { state: string }
vim.lsp.handlers["inkcheck/status"] = function(_, status)
  state = status.state
end
vim.cmd.edit(arg[2])
wait_for("the first verdict", function()
  return state ~= "checking"
end)
scenes[arg[1]]()
