"""Words and pairs of words that are general marks of spam, for lists that have seen little of it.

They are written from general knowledge of unwanted mail, and not counted from any corpus. A list
whose real posts use one of them soon stops counting it.
"""

SPAM_TERMS = """
click here, click below, click the, order now, order today, buy now, act now, call now, apply now,
sign up, limited time, special offer, exclusive offer, this offer, best price, lowest price,
best prices, low price, free shipping, free trial, free quote, free gift, for free, absolutely free,
risk free, no obligation, no cost, money back, guaranteed, guarantee, discount, discounts, coupon,
cheap, bargain, wholesale, promotion, promotional, bonus, congratulations, you won, have won,
winner, prize, lottery, jackpot, casino, betting, be removed, remove me, opt out, opt in,
removal instructions, future mailings, not spam, bulk email, email addresses, email marketing,
mailing lists, email list, leads, marketing, advertising, advertisement, make money, earn,
extra income, income, from home, home based, business opportunity, financial freedom, cash, profit,
profits, invest, investment, investors, bitcoin, crypto, forex, million dollars, million, dollars,
usd, loan, loans, mortgage, refinance, interest rate, debt, credit card, credit, insurance,
dear friend, dear sir, dear customer, dear user, dear beloved, my dear, dearest, sir madam,
good day, greetings, business proposal, next of, of kin, inheritance, beneficiary, barrister,
late husband, my late, bank account, your bank, funds, fund, the sum, confidential, urgent, urgently,
your assistance, god bless, donation, charity, compensation, western union, atm card, kindly,
your account, your mailbox, your password, your email, verify your, confirm your, update your,
account will, suspended, deactivated, quota, pending messages, unusual activity, security alert,
invoice, payment, remittance, purchase order, quotation, rfq, inquiry, shipment, parcel, dhl,
find attached, our company, our products, our factory, our customers, our website, manufacturer,
supplier, catalog, catalogue, price list, sales manager, your company, your business, your website,
your order, seo, web design, viagra, cialis, pills, pharmacy, prescription, weight loss, lose weight,
herbal, penis, enlargement, sex, sexy, porn, xxx, adult, singles, dating, webcam, replica, rolex,
luxury, toll free, satisfaction, amazing, save up,
gratis, oferta, descuento, haga clic, haz clic, clique aqui, promocao, estimado cliente, prestamo,
cliquez ici, offre, gratuit, cher client, votre compte, hier klicken, klicken sie, kostenlos,
angebot, gewinn, ihr konto, kredit, spende, clicca qui, offerta,
скидка, скидки, акция, бесплатно, заработок, рассылка, кредит, цена, заказать, семинар,
发票, 优惠, 免费, 微信, 客户, 点击, 红包, 彩票, 注册, 营销, 培训, 报名, 贷款, 代开, 退订, 活动,
無料, 当選, 限定, 特価, 会員, 請求, 停止, 광고, 무료, 대출
""".replace("\n", " ").split(",")
