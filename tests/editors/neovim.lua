-- Folds the broadcasts of bias.mlir as a user would, and writes the text after it and after an undo.
local function wait_for(what, condition)
  assert(vim.wait(30000, condition, 10), "timed out waiting for " .. what)
end

local function suggestion()
  return vim.iter(vim.diagnostic.get(0)):find(function(found)
    return found.code == "fold-broadcasts"
  end)
end

-- Stands in for the user at the menu.
vim.ui.select = function(choices, _, choose)
  choose(vim.iter(choices):find(function(choice)
    return choice.action.kind == "quickfix.fold-broadcasts"
  end))
end

vim.cmd.edit("bias.mlir")
wait_for("the suggestion", suggestion)
vim.api.nvim_win_set_cursor(0, { suggestion().lnum + 1, suggestion().col })
vim.cmd.normal("gra")
wait_for("the edit", function()
  return vim.bo.modified
end)
vim.cmd.write("applied.mlir")
vim.cmd.normal("u")
vim.cmd.write("undone.mlir")
